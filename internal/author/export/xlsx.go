package export

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/itemreg/itemreg/internal/value"
)

// xmlEscape matches text that a workbook would take for an escaped character.
var xmlEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func hasXMLEscape(s string) bool { return strings.Contains(s, "_x") && xmlEscape.MatchString(s) }

// writeXLSX writes one sheet, and more when the rows of one are used up.
func writeXLSX(w io.Writer, t *table, defs definitions) (err error) {
	if len(t.columns) > maxColumns {
		return tooManyColumns(len(t.columns))
	}
	x := &workbook{file: excelize.NewFile(), table: t}
	defer func() { err = cmp.Or(err, x.file.Close()) }()
	if err := x.start(); err != nil {
		return err
	}
	cells := make([]any, len(t.columns))
	for def := range defs {
		for i, c := range t.columns {
			if cells[i], err = x.cell(c.cell(&def)); err != nil {
				return fmt.Errorf("item %q: %s: %w", def.Name, c.header, err)
			}
		}
		if x.rows == excelize.TotalRows {
			if err := cmp.Or(x.sheet.Flush(), x.nextSheet()); err != nil {
				return err
			}
		}
		if err := x.writeRow(cells); err != nil {
			return err
		}
	}
	if err := x.sheet.Flush(); err != nil {
		return err
	}
	return x.file.Write(w)
}

type workbook struct {
	file         *excelize.File
	table        *table
	sheet        *excelize.StreamWriter
	sheets, rows int
	bold, quoted int // styles
}

func (x *workbook) start() (err error) {
	if x.bold, err = x.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}}); err != nil {
		return err
	}
	const textFormat = 49 // "@": the cell stays text even after it is edited
	if x.quoted, err = x.file.NewStyle(&excelize.Style{NumFmt: textFormat}); err != nil {
		return err
	}
	return cmp.Or(x.file.SetSheetName("Sheet1", "items"), x.nextSheet())
}

func (x *workbook) nextSheet() (err error) {
	name := "items"
	if x.sheets, x.rows = x.sheets+1, 0; x.sheets > 1 {
		name += " " + strconv.Itoa(x.sheets)
		if _, err := x.file.NewSheet(name); err != nil {
			return err
		}
	}
	if x.sheet, err = x.file.NewStreamWriter(name); err != nil {
		return err
	}
	header := make([]any, len(x.table.columns))
	for i, c := range x.table.columns {
		header[i] = excelize.Cell{StyleID: x.bold, Value: c.header}
	}
	return cmp.Or(
		x.sheet.SetColWidth(1, len(header), 18),
		x.sheet.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}),
		x.writeRow(header),
	)
}

func (x *workbook) writeRow(cells []any) error {
	x.rows++
	return x.sheet.SetRow("A"+strconv.Itoa(x.rows), cells)
}

// cell makes text of a number that a spreadsheet's 15 digits would change.
func (x *workbook) cell(v any) (any, error) {
	var text string
	switch v := v.(type) {
	case nil, bool:
		return v, nil
	case int64:
		if v > -1e15 && v < 1e15 {
			return v, nil
		}
		text = value.JSON(v)
	case float64:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', 14, 64), 64)
		if abs := math.Abs(v); rounded == v && abs < 1e15 && (abs > 1e-15 || math.Float64bits(v) == 0) {
			return v, nil
		}
		text = value.JSON(v)
	case number:
		text = string(v)
	case string:
		if len(v) > excelize.TotalCellChars && len(utf16.Encode([]rune(v))) > excelize.TotalCellChars {
			return nil, fmt.Errorf("the value is longer than the %d characters that a cell holds: export to another format", excelize.TotalCellChars)
		}
		if !strings.ContainsAny(v[:1], "=+-@0123456789") {
			return v, nil
		}
		text = v
	default:
		text = value.JSON(v)
	}
	return excelize.Cell{StyleID: x.quoted, Value: text}, nil
}
