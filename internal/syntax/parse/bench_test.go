package parse

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// sampleRow has 16 mixed cells.
func sampleRow(i int) []any {
	return []any{
		fmt.Sprint("item_", i), fmt.Sprint("The Item No. ", i), "rare", i, i % 97, float64(i%1000) / 8, true, "fire;ice;wind",
		fmt.Sprint("item_", i/2), "Sharp, and heavy", 3, 250, 0.25, "weapon", fmt.Sprintf("icons/%d.png", i%500), 12,
	}
}

// check passes the end of the input.
func check(b *testing.B, err error) {
	if err != nil && !errors.Is(err, io.EOF) {
		b.Fatal(err)
	}
}

func measure(b *testing.B, name string, read func() error) {
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			check(b, read())
		}
	})
}

func BenchmarkCSV(b *testing.B) {
	var file strings.Builder
	w := csv.NewWriter(&file)
	for i := range 100_000 {
		var cells []string
		for _, v := range sampleRow(i) {
			cells = append(cells, fmt.Sprint(v))
		}
		check(b, w.Write(cells))
	}
	w.Flush()
	measure(b, "impl=parse", func() error {
		t, err := CSV("f", file.String(), 0)
		for range t.Rows() {
		}
		return err
	})
	measure(b, "impl=encoding-csv", func() (err error) {
		r := csv.NewReader(strings.NewReader(file.String()))
		for r.ReuseRecord = true; err == nil; {
			_, err = r.Read()
		}
		return err
	})
}

func BenchmarkWorkbook(b *testing.B) {
	made := excelize.NewFile()
	for i := range 5000 {
		check(b, made.SetSheetRow("Sheet1", CellName(0, i+1), new(sampleRow(i))))
	}
	file, err := made.WriteToBuffer()
	check(b, err)
	book, err := OpenWorkbook("f", file.Bytes())
	check(b, err)
	var sheetXML bytes.Buffer
	check(b, book.read(book.Sheets[0].part, func(r io.Reader) error { _, err := sheetXML.ReadFrom(r); return err }))
	measure(b, "cells/impl=parse", func() error {
		book, _ := OpenWorkbook("f", file.Bytes())
		t, err := book.Table(book.Sheets[0])
		for range t.Rows() {
		}
		return err
	})
	// This is excelize at its quickest: it gives no types, formats or merged ranges.
	measure(b, "cells/impl=excelize", func() error {
		f, _ := excelize.OpenReader(bytes.NewReader(file.Bytes()))
		_, err := f.GetRows("Sheet1", excelize.Options{RawCellValue: true})
		return err
	})
	measure(b, "tags/impl=parse", func() error {
		s := newXMLScanner(bytes.NewReader(sheetXML.Bytes()))
		for s.next() {
			s.attr("t")
		}
		return s.err
	})
	measure(b, "tags/impl=encoding-xml", func() (err error) {
		for d := xml.NewDecoder(bytes.NewReader(sheetXML.Bytes())); err == nil; {
			_, err = d.RawToken()
		}
		return err
	})
}
