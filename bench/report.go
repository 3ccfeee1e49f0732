package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// printTable prints a heading and a Markdown table whose first row is its head.
func printTable(title string, rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	fmt.Printf("\n### %s\n\n", title)
	for n, row := range rows {
		rule := ""
		for i, cell := range row {
			fmt.Printf("| %s%s ", cell, strings.Repeat(" ", widths[i]-utf8.RuneCountInString(cell)))
			rule += "|" + strings.Repeat("-", widths[i]+2)
		}
		if fmt.Println("|"); n == 0 {
			fmt.Println(rule + "|")
		}
	}
}

// A target is a ratio that should reach must, and better goal. A goal of zero is none.
type target struct {
	work       string
	must, goal float64
	small      bool      // it should be at most those, and not at least
	ratios     []float64 // one for each run
}

// atLeast records a target's ratio. The command prints these last; a miss is shown and does not fail it.
func (r *run) atLeast(work string, ratio, must, goal float64) {
	r.record(target{work: work, must: must, goal: goal}, ratio)
}

// atMost is atLeast for a ratio that should be small.
func (r *run) atMost(work string, ratio, must, goal float64) {
	r.record(target{work: work, must: must, goal: goal, small: true}, ratio)
}

func (r *run) record(t target, ratio float64) {
	i := slices.IndexFunc(r.targets, func(have *target) bool { return have.work == t.work })
	if i < 0 {
		i, r.targets = len(r.targets), append(r.targets, &t)
	}
	r.targets[i].ratios = append(r.targets[i].ratios, ratio)
}

func (t *target) verdict(ratio, bound float64) string {
	direction, met := "at least", ratio >= bound
	if t.small {
		direction, met = "at most", ratio <= bound
	}
	switch {
	case bound == 0:
		return ""
	case met:
		return fmt.Sprintf("%s %g×: met", direction, bound)
	}
	return fmt.Sprintf("%s %g×: MISSED", direction, bound)
}

func (r *run) printTargets() {
	rows := [][]string{{"Work", "Median", "Range", "Must", "Goal"}}
	for _, t := range r.targets {
		median := percentile(t.ratios, 50)
		spread := figure(slices.Min(t.ratios)) + "–" + times(slices.Max(t.ratios))
		rows = append(rows, []string{t.work, times(median), spread, t.verdict(median, t.must), t.verdict(median, t.goal)})
	}
	if len(rows) > 1 {
		printTable("Targets", rows)
	}
}

// times shows a ratio.
func times(ratio float64) string { return figure(ratio) + "×" }

// figure shows two or three significant digits.
func figure(x float64) string {
	switch {
	case x >= 99.95:
		return grouped(int(x + 0.5))
	case x >= 9.995:
		return strconv.FormatFloat(x, 'f', 1, 64)
	case x >= 0.1:
		return strconv.FormatFloat(x, 'f', 2, 64)
	}
	return strconv.FormatFloat(x, 'g', 2, 64)
}

// duration shows nanoseconds in a fitting unit.
func duration(ns float64) string {
	for _, unit := range []string{"ns", "µs", "ms"} {
		if ns < 1000 {
			return figure(ns) + " " + unit
		}
		ns /= 1000
	}
	return figure(ns) + " s"
}

// megabytes shows a size.
func megabytes(n int64) string { return figure(float64(n)/1e6) + " MB" }

func grouped(n int) string {
	text := strconv.Itoa(n)
	for i := len(text) - 3; i > 0 && text[i-1] != '-'; i -= 3 {
		text = text[:i] + "," + text[i:]
	}
	return text
}
