//go:build linux && !race

package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// zipBomb returns a workbook of a megabyte whose sheet unzips to over 1 GiB.
func zipBomb(t *testing.T) string {
	const chunk, chunks = 1 << 20, 1025
	var deflated, file bytes.Buffer
	w, _ := flate.NewWriter(&deflated, flate.BestSpeed)
	_, _ = w.Write(bytes.Repeat([]byte(" "), chunk))
	must(t, w.Flush())
	z := zip.NewWriter(&file)
	sheet, err := z.CreateRaw(&zip.FileHeader{
		Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate,
		CompressedSize64: uint64(deflated.Len() * chunks), UncompressedSize64: chunk * chunks,
	})
	must(t, err)
	_, _ = sheet.Write(bytes.Repeat(deflated.Bytes(), chunks))
	must(t, z.Close())
	return file.String()
}

func TestInheritingTooMuchIsRefusedUnderAMemoryCap(t *testing.T) {
	testenv.Slow(t, "it fills gigabytes of memory")
	dir := t.TempDir()
	run := func(children int, args string) (string, error) {
		table := "name,parent,text\nbase,," + strings.Repeat("x", 1<<20) + "\n"
		for i := range children {
			table += fmt.Sprintf("child_%d,base,\n", i)
		}
		must(t, os.WriteFile(filepath.Join(dir, "items.csv"), []byte(table), 0o600))
		cmd := exec.Command("/bin/sh", "-c", "ulimit -d 4194304; exec itemreg "+args)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	must(t, os.WriteFile(filepath.Join(dir, "itemreg.yaml"), []byte("sources: [items.csv]\nmax_inherited: 2\n"), 0o600))
	defaults := `{"itemreg": 1, "algorithm": "xxh3", "schema": {"fields": {"rows": "list<row>"}, "records": {"row": {"cells": "list<int> = [1` +
		strings.Repeat(",1", 50_000) + `]"}}}, "items": [{"name": "grid", "fields": {"rows": [{}` + strings.Repeat(",{}", 50_000) + `]}}]}`
	must(t, os.WriteFile(filepath.Join(dir, "defaults.json"), []byte(defaults), 0o600))
	for _, c := range []struct {
		children      int
		args, refusal string
	}{
		{5000, "import items.csv", "limit of 512 MiB"},
		{0, "import defaults.json", "16 MiB"},
		{3, "build --db built.db", "limit of 2 MiB"},
		{3, "build --db built.db --max-inherited 4", ""},
		{3, "import items.csv --max-inherited 4", ""},
		{0, "set child_3 --create parent=base --max-inherited 4", "limit of 4 MiB"},
		{0, "set child_0 text=short --max-inherited 1", ""},
	} {
		if out, err := run(c.children, c.args); (err == nil) != (c.refusal == "") || !strings.Contains(out, c.refusal) {
			t.Errorf("%s: %v\n%.500s", c.args, err, out)
		}
	}
}

func TestLimitsAreNamedUnderAMemoryCap(t *testing.T) {
	laughs, ancestors := "- name: a\n  fields:\n    l0: &l0 [x, x, x, x, x, x, x, x, x, x]\n", "name,parent\nn0,\n"
	for i := 1; i < 30; i++ {
		laughs += fmt.Sprintf("    l%d: &l%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*l%d, ", i-1), 10))
	}
	for i := 1; i < 5000; i++ {
		ancestors += fmt.Sprintf("n%d,n%d\n", i, i-1)
	}
	deep := `[{"name": "a", "fields": {"x": ` + strings.Repeat("[", 1e6) + strings.Repeat("]", 1e6) + `}}]`
	long := strings.Repeat("x", 32_000)
	rows := func(count int, cells string) string {
		var b strings.Builder
		for i := range count {
			fmt.Fprintf(&b, "\nn%d%s", i, cells)
		}
		return b.String()
	}
	shared := xlsxtest.Sheet{Name: "S", Rows: "name|a|b|c|d|e" + rows(30_000, strings.Repeat(`| t="s"><v>0</v>`, 5))}
	nearly := xlsxtest.Sheet{Name: "S", Rows: "name|a" + rows(30_000, `| t="s"><v>0</v>`)}
	merged := xlsxtest.Sheet{Name: "S", Rows: "name|a|b|c|d|e\nn|" + long + rows(30_000, ""), Merges: []string{"B2:F30002"}}
	sprawl := xlsxtest.Sheet{Name: "S", Rows: "name|a\nn|x" + rows(30_000, ""), Merges: []string{"B2:XFD30002"}}
	for file, c := range map[string]struct{ content, limit string }{
		"name.csv":      {"name\n" + strings.Repeat("n", 1025), "1,024"},
		"item.csv":      {"name,text\na," + strings.Repeat("x", 17<<20), "16 MiB"},
		"deep.json":     {deep, "64"},
		"deep.yaml":     {deep, "64"},
		"ancestors.csv": {ancestors, "limit of 64"},
		"aliases.yaml":  {laughs, "100 times"},
		"bomb.xlsx":     {zipBomb(t), "1 GiB"},
		"shared.xlsx":   {string(xlsxtest.Book([]string{"<t>" + long + "</t>"}, shared)), "1 GiB"},
		"nearly.xlsx":   {string(xlsxtest.Book([]string{"<t>" + long + "</t>"}, nearly)), "100 times"},
		"merged.xlsx":   {string(xlsxtest.Book(nil, merged)), "1 GiB"},
		"sprawl.xlsx":   {string(xlsxtest.Book(nil, sprawl)), "1 GiB"},
		"header.csv":    {"name," + long + rows(40_000, ",1"), "1 GiB"},
		"default.csv":   {"name,a#default=" + long + rows(40_000, ","), "1 GiB"},
		"language.xml":  {`<r xml:lang="` + long + `">` + strings.Repeat(`<i key="a" label="x"/>`, 40_000) + "</r>", "limit of 100 bytes"},
		"styles.xlsx":   {string(xlsxtest.Replace(xlsxtest.Book(nil, merged), "<numFmts>", strings.Repeat("<a>", 3e6))), "limit of 80 levels"},
		"huge.csv":      {"name\na\n", "1 GiB"},
	} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, file), []byte(c.content), 0o600))
		if file == "huge.csv" {
			must(t, os.Truncate(filepath.Join(dir, file), 1<<30+1))
		}
		cmd := exec.Command("/bin/sh", "-c", "ulimit -d 400000; exec itemreg import "+file)
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput()
		left, _ := os.ReadDir(dir)
		if cmd.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte(c.limit)) || len(out) > 10000 || len(left) != 1 {
			t.Errorf("%s: %v, leaving %v\n%.500s", file, cmd.ProcessState, left, out)
		}
	}
}

func TestAMigrationThatAddsTooMuchIsRefusedUnderAMemoryCap(t *testing.T) {
	dir, table := t.TempDir(), "name\n"
	for i := range 5000 {
		table += fmt.Sprintf("item_%d\n", i)
	}
	must(t, os.WriteFile(filepath.Join(dir, "items.csv"), []byte(table), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, "1.yaml"), []byte("steps:\n- set: d\n  to: "+strings.Repeat("x", 1e6)), 0o600))
	cmd := exec.Command("/bin/sh", "-c", "ulimit -d 400000; itemreg import items.csv && exec itemreg migrate up --dir .")
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err == nil || !bytes.Contains(out, []byte("1.yaml:2: the items would grow by more than the limit of 256 MiB")) {
		t.Errorf("%v\n%.500s", err, out)
	}
}

func TestSmallProjectsThatWouldTakeAllTimeOrMemory(t *testing.T) {
	numbered := func(count int, format string) string {
		var b strings.Builder
		for i := range count {
			fmt.Fprintf(&b, format, i)
		}
		return b.String()
	}
	book := func(formula string) []byte {
		return xlsxtest.Book(nil, xlsxtest.Sheet{Name: "S", Rows: "name|price|sell\na|1| ><f>" + formula + "</f><v>1</v>"})
	}
	list := "[1" + strings.Repeat(",1", 300) + "]"
	endless := fmt.Sprintf("all(%s, all(%[1]s, all(%[1]s, true)))", list)
	const table, workbook, steps = "sources: [a.csv]\n", "sources: [a.xlsx]\n", "more than 5000000 steps"
	for _, c := range []struct {
		project    string
		book       []byte
		args, says string
	}{
		{table + "schema: {rules: ['" + endless + "']}", nil, "build", steps},
		{table + "schema: {fields: {x: 'bool = (" + endless + ")'}}", nil, "build", steps},
		{"sources: [{files: a.csv, where: '" + endless + "'}]", nil, "build", steps},
		{table + "schema: {rules: ['" + strings.Repeat("(", 10_001) + "']}", nil, "build", "limit of 10,000 levels"},
		{table + "layers:\n" + numbered(1001, "  l%d:\n"), nil, "build", "itemreg.yaml:1003: this layer is over the limit of 1,000"},
		{workbook, xlsxtest.Replace(book("1"), "<sst>", "<sst>"+strings.Repeat("<si/>", 5<<20)), "build", "a.xlsx: is over the limit of XML tags"},
		{workbook, book(strings.Repeat("-", 8<<20) + "B2"), "build && itemreg set a price=2", "a.xlsx:S!C2: the formula"},
		{workbook, xlsxtest.Replace(book("1"), "</sheetData>", `<row><c r="A999999999"><v>1</v></c></row></sheetData>`), "merge a.xlsx a.xlsx a.xlsx", "S!A999999999: with this cell"},
	} {
		dir := t.TempDir()
		for name, content := range map[string]string{"itemreg.yaml": c.project, "a.csv": "name\n" + numbered(1000, "n%d\n"), "a.xlsx": string(c.book)} {
			must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
		}
		cmd := exec.Command("/bin/sh", "-c", "ulimit -d 800000; itemreg "+c.args)
		cmd.Dir = dir
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != 1 || bytes.Count(out, []byte(c.says)) != 1 {
			t.Errorf("want %q once, got %v\n%.500s", c.says, cmd.ProcessState, out)
		}
	}
}
