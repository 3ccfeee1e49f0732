// Package demo holds a small sample project: the wares of a village smithy.
package demo

import (
	"bytes"
	"embed"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
)

// The folder sample is copied as it is. The workbook is made from the files in
// sheets, so that the repository holds only text.
//
//go:embed all:sample sheets
var content embed.FS

// Workbook is the name of the sample's spreadsheet.
const Workbook = "items/gear.xlsx"

// Files returns the sample's files by name.
func Files() (map[string][]byte, error) {
	files := map[string][]byte{}
	err := fs.WalkDir(content, "sample", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "sample/")], err = content.ReadFile(name)
		}
		return err
	})
	if err == nil {
		files[Workbook], err = workbook("Weapons", "Armour")
	}
	return files, err
}

// Write puts the sample in a folder, which it creates if need be. If a file is
// there with other content, it writes nothing.
func Write(dir string) error {
	files, err := Files()
	if err != nil {
		return err
	}
	var wanted []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Join(dir, name)
		switch old, err := os.ReadFile(path); {
		case errors.Is(err, fs.ErrNotExist):
			wanted = append(wanted, name)
		case err != nil:
			return err
		case !bytes.Equal(old, files[name]):
			return fmt.Errorf("%s is there already, and is not the sample's: name another folder for the demo", path)
		}
	}
	for _, name := range wanted {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(path, files[name]); err != nil {
			return err
		}
	}
	return nil
}

func workbook(sheets ...string) ([]byte, error) {
	book := excelize.NewFile()
	errs := []error{book.SetSheetName(book.GetSheetName(0), sheets[0])}
	for _, sheet := range sheets {
		errs = append(errs, addSheet(book, sheet))
	}
	var out bytes.Buffer
	errs = append(errs, book.Write(&out), book.Close())
	return out.Bytes(), errors.Join(errs...)
}

// mergedAbove, as a cell of a sheet's text, merges it with the cell above.
const mergedAbove = "^"

func addSheet(book *excelize.File, sheet string) error {
	text, err := content.ReadFile("sheets/" + sheet + ".csv")
	if err != nil {
		return err
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.FieldsPerRecord = -1
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	_, sheetErr := book.NewSheet(sheet)
	heading, styleErr := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}, Fill: excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{"DDEBF7"}}})
	errs := []error{
		sheetErr, styleErr, book.SetRowStyle(sheet, 1, 2, heading), book.SetColWidth(sheet, "B", "P", 18),
		book.SetPanes(sheet, &excelize.Panes{Freeze: true, XSplit: 2, YSplit: 2, TopLeftCell: "C3", ActivePane: "bottomRight"}),
	}
	name := func(x, y int) string {
		cell, _ := excelize.CoordinatesToCellName(x+1, y+1) // both are above 0
		return cell
	}
	for y, row := range rows {
		for x, cell := range row {
			if number, err := strconv.ParseFloat(cell, 64); err == nil {
				errs = append(errs, book.SetCellValue(sheet, name(x, y), number))
			} else if cell == mergedAbove {
				errs = append(errs, book.MergeCell(sheet, name(x, y-1), name(x, y)))
			} else if cell != "" {
				errs = append(errs, book.SetCellValue(sheet, name(x, y), cell))
			}
		}
	}
	return errors.Join(errs...)
}
