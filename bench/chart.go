package main

import (
	"cmp"
	"fmt"
	"html"
	"math"
	"os"
	"slices"
	"strings"
)

// A bar is the time of one contender's hit.
type bar struct {
	name string
	ns   float64
	ours bool
}

// writeChart draws the times as dots on a logarithmic scale, since they span
// three powers of ten.
func writeChart(path, title string, bars []bar) error {
	const width, left, right, top, row = 760, 300, 70, 44, 22
	slices.SortFunc(bars, func(a, b bar) int { return cmp.Compare(a.ns, b.ns) })
	powers := max(1, int(math.Ceil(math.Log10(bars[len(bars)-1].ns))))
	x := func(ns float64) float64 { return left + max(0, math.Log10(ns))/float64(powers)*(width-left-right) }
	bottom := top + row*len(bars)

	var b strings.Builder
	fmt.Fprintf(&b, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="13" fill="#222">`+"\n", width, bottom+34)
	fmt.Fprintf(&b, `<rect width="100%%" height="100%%" fill="#fff"/><text x="12" y="24" font-weight="bold">%s</text>`+"\n", html.EscapeString(title))
	for p := range powers + 1 {
		ns := math.Pow10(p)
		fmt.Fprintf(&b, `<path d="M%.1f %dV%d" stroke="#ddd"/><text x="%.1[1]f" y="%[4]d" text-anchor="middle" fill="#666">%s ns</text>`+"\n",
			x(ns), top, bottom, bottom+18, grouped(int(ns)))
	}
	for i, bar := range bars {
		y, colour, weight := top+row*i+row/2, "#777", "normal"
		if bar.ours {
			colour, weight = "#0b62c4", "bold"
		}
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end" font-weight="%s">%s</text>`, left-12, y+4, weight, html.EscapeString(bar.name))
		fmt.Fprintf(&b, `<path d="M%d %dH%.1f" stroke="#eee"/><circle cx="%.1[3]f" cy="%[2]d" r="5" fill="%[4]s"/>`, left, y, x(bar.ns), colour)
		fmt.Fprintf(&b, `<text x="%.1f" y="%d">%s</text>`+"\n", x(bar.ns)+10, y+4, duration(bar.ns))
	}
	return os.WriteFile(path, []byte(b.String()+"</svg>\n"), 0o666)
}
