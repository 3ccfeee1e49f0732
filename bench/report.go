package main

import (
	"fmt"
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

// atLeast records a ratio that should reach must, and better goal. A goal of
// zero is none. The run prints these last; a miss is shown and does not fail it.
func (r *run) atLeast(work string, ratio, must, goal float64) {
	r.target(work, ratio, "at least ", must, goal, func(bound float64) bool { return ratio >= bound })
}

// atMost is atLeast for a ratio that should be small.
func (r *run) atMost(work string, ratio, must, goal float64) {
	r.target(work, ratio, "at most ", must, goal, func(bound float64) bool { return ratio <= bound })
}

func (r *run) target(work string, ratio float64, direction string, must, goal float64, meets func(float64) bool) {
	verdict := func(bound float64) string {
		if bound == 0 {
			return ""
		}
		if meets(bound) {
			return fmt.Sprintf("%s%g×: met", direction, bound)
		}
		return fmt.Sprintf("%s%g×: MISSED", direction, bound)
	}
	r.targets = append(r.targets, []string{work, times(ratio), verdict(must), verdict(goal)})
}

func (r *run) printTargets() {
	if len(r.targets) > 0 {
		printTable("Targets", append([][]string{{"Work", "Measured", "Must", "Goal"}}, r.targets...))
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
