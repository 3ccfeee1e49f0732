package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChartPlacesDotsOnALogarithmicScale(t *testing.T) {
	path := filepath.Join(t.TempDir(), "chart.svg")
	if err := writeChart(path, "a < b", []bar{{"slow", 100, false}, {"fast", 10, true}}); err != nil {
		t.Fatal(err)
	}
	text, _ := os.ReadFile(path)
	for _, want := range []string{`<circle cx="495.0" cy="55"`, `<circle cx="690.0" cy="77"`, `<text x="495.0" y="106"`, "a &lt; b"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("%s is missing from\n%s", want, text)
		}
	}
}
