// Package xlsxtest builds workbooks for tests from the XML that spreadsheet
// programs store, which can say things that a library will not write.
package xlsxtest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"html"
	"io/fs"
	"strconv"
	"strings"
)

// A Sheet is a worksheet.
type Sheet struct {
	Name   string
	Hidden bool
	// Rows has a line for each row, with | between cells. A cell is a number,
	// text, or the rest of a c element if it starts with a space, as in
	// ` t="e"><v>#N/A</v>`. A row that starts with ~ is hidden.
	Rows   string
	Merges []string
}

// styles are the number formats that a cell picks with s="0" and up.
var styles = []string{"General", "0.00", "#,##0", "yyyy\\-mm\\-dd", "h:mm", `0 "days"`}

// Book returns a workbook. Its shared strings are the contents of si elements.
func Book(shared []string, sheets ...Sheet) []byte { return book(shared, "", sheets) }

// Uncalculated returns a workbook as XlsxWriter saves it, which asks for its formulas to be worked out when it is opened.
func Uncalculated(sheets ...Sheet) []byte {
	return book(nil, `<calcPr calcId="124519" fullCalcOnLoad="1"/>`, sheets)
}

// With returns a workbook with more parts, each given by its name and its text.
func With(workbook []byte, namesAndTexts ...string) []byte {
	parts, err := zip.NewReader(bytes.NewReader(workbook), int64(len(workbook)))
	if err != nil {
		panic(err)
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range parts.File {
		_ = archive.Copy(part) // a buffer takes every write
	}
	for i := 0; i < len(namesAndTexts); i += 2 {
		w, _ := archive.Create(namesAndTexts[i])
		_, _ = w.Write([]byte(namesAndTexts[i+1]))
	}
	_ = archive.Close()
	return out.Bytes()
}

// Replace returns a workbook with a text replaced in all its parts. It panics if none has the text.
func Replace(workbook []byte, old, replacement string) []byte {
	parts, err := zip.NewReader(bytes.NewReader(workbook), int64(len(workbook)))
	if err != nil {
		panic(err)
	}
	var out bytes.Buffer
	archive, found := zip.NewWriter(&out), false
	for _, part := range parts.File {
		text, _ := fs.ReadFile(parts, part.Name) // this package wrote it
		w, _ := archive.Create(part.Name)
		_, _ = w.Write(bytes.ReplaceAll(text, []byte(old), []byte(replacement)))
		found = found || bytes.Contains(text, []byte(old))
	}
	if _ = archive.Close(); !found {
		panic("the workbook has no " + old)
	}
	return out.Bytes()
}

func book(shared []string, settings string, sheets []Sheet) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name, text string) {
		w, _ := archive.Create(name) // a buffer takes every write
		_, _ = w.Write([]byte(`<?xml version="1.0" encoding="UTF-8"?>` + "\n" + text))
	}
	var list, links, formats, cellFormats strings.Builder
	for i, s := range sheets {
		state := map[bool]string{false: "visible", true: "hidden"}[s.Hidden]
		fmt.Fprintf(&list, `<sheet name="%s" state="%s" r:id="r%d"/>`, html.EscapeString(s.Name), state, i)
		fmt.Fprintf(&links, `<Relationship Id="r%d" Type="x/worksheet" Target="s%[1]d.xml"/>`, i)
		add(fmt.Sprintf("xl/s%d.xml", i), s.xml())
	}
	for i, code := range styles {
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, 164+i, html.EscapeString(code))
		fmt.Fprintf(&cellFormats, `<xf numFmtId="%d"/>`, 164+i)
	}
	add("xl/workbook.xml", `<workbook xmlns:r="r"><sheets>`+list.String()+`</sheets>`+settings+`</workbook>`)
	add("xl/_rels/workbook.xml.rels", `<Relationships>`+links.String()+
		`<Relationship Id="a" Type="x/styles" Target="styles.xml"/><Relationship Id="b" Type="x/sharedStrings" Target="/xl/text.xml"/></Relationships>`)
	add("xl/styles.xml", `<styleSheet><numFmts>`+formats.String()+`</numFmts><cellXfs>`+cellFormats.String()+`</cellXfs></styleSheet>`)
	add("xl/text.xml", `<sst><si>`+strings.Join(shared, `</si><si>`)+`</si></sst>`)
	_ = archive.Close()
	return out.Bytes()
}

func (s Sheet) xml() string {
	var b strings.Builder
	b.WriteString("<worksheet><sheetData>")
	for i, row := range strings.Split(s.Rows, "\n") {
		row, hidden := strings.CutPrefix(row, "~")
		fmt.Fprintf(&b, `<row r="%d" hidden="%t">`, i+1, hidden)
		for j, cell := range strings.Split(row, "|") {
			if _, err := strconv.ParseFloat(cell, 64); err == nil {
				cell = "><v>" + cell + "</v>"
			} else if !strings.HasPrefix(cell, " ") {
				cell = ` t="inlineStr"><is><t>` + html.EscapeString(cell) + "</t></is>"
			}
			fmt.Fprintf(&b, `<c r="%c%d"%s</c>`, 'A'+j, i+1, cell)
		}
		b.WriteString("</row>")
	}
	b.WriteString("</sheetData><mergeCells>")
	for _, ref := range s.Merges {
		fmt.Fprintf(&b, `<mergeCell ref="%s"/>`, ref)
	}
	return b.String() + "</mergeCells></worksheet>"
}
