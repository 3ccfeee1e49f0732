package parse

import (
	"archive/zip"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"
	"time"
)

// This file has what those who change a workbook must know of it.

// File returns the name that the workbook was opened with.
func (w *Workbook) File() string { return w.file }

// Data returns the bytes that it was opened from, and those as a zip file. Both are shared: do not change them.
func (w *Workbook) Data() ([]byte, *zip.Reader) { return w.data, w.archive }

// SavesZeros reports whether the program that wrote the workbook saves 0 for each result that it is not told.
func (w *Workbook) SavesZeros() bool { return w.placeholders }

// MainPart returns the name of the part that lists the sheets.
func (w *Workbook) MainPart() string { return w.main }

// Part returns the name of the sheet's part.
func (s Sheet) Part() string { return s.part }

// Entry returns the entry of the zip file that holds a part, or nil.
func (w *Workbook) Entry(part string) *zip.File { return w.parts[partKey(part)] }

// Part reads a part, and returns its outermost element.
func (w *Workbook) Part(part string) (root Element, err error) {
	err = w.read(part, func(r io.Reader) error {
		var text strings.Builder
		text.Grow(int(min(w.Entry(part).UncompressedSize64, 64*uint64(w.zipped)))) // the declared size may be a lie
		if _, err := io.Copy(&text, r); err != nil {
			return err
		}
		root, err = ReadElements(text.String())
		return err
	})
	if err != nil {
		return Element{}, w.damaged(fmt.Errorf("%s: %w", part, err))
	}
	return root, nil
}

// LinksPart returns the name of the part that has another's links.
func LinksPart(part string) string {
	dir, name := path.Split(part)
	return dir + "_rels/" + name + ".rels"
}

// Links returns a part's links to other parts of the workbook. The part "" is the file itself.
func (w *Workbook) Links(part string) (links []Link, err error) {
	if w.Entry(LinksPart(part)) == nil {
		return nil, nil
	}
	all, err := w.relationships(part)
	if err != nil {
		return nil, w.damaged(err)
	}
	for _, link := range all {
		if w.Entry(link.Target) != nil {
			link.Target = strings.TrimPrefix(link.Target, "/")
			links = append(links, link)
		}
	}
	return links, nil
}

// HasPadded reports whether a cell's element holds just this text, which has the space around it that a [Cell] has lost.
func (w *Workbook) HasPadded(c Element, text string) bool {
	if i, err := strconv.Atoi(c.Child("v").Text()); err == nil && c.Attr("t") == "s" {
		return text != "" && w.padded[i] == text
	}
	if !c.Child("is").Exists() {
		return false
	}
	start, end := c.Child("is").Range()
	s := newXMLScanner(strings.NewReader(c.Source()[start:end]))
	return s.next() && string(unescapeUnits(s.richText(nil))) == text
}

// ShowsDate reports whether the cell style with a number shows numbers as dates or times.
func (w *Workbook) ShowsDate(style int) bool {
	return style >= 0 && style < len(w.dateStyles) && w.dateStyles[style] != notDate
}

// AddDateStyle notes that a new cell style with a number is to show dates, or whatever another does if that is not -1.
func (w *Workbook) AddDateStyle(style, like int) {
	styles := make([]dateStyle, max(style+1, len(w.dateStyles))) // other readers may share the old ones
	copy(styles, w.dateStyles)
	if styles[style] = asDate; like >= 0 {
		styles[style] = styles[like]
	}
	w.dateStyles = styles
}

// Serial returns the number that a cell of some style holds to show a date or time in
// ISO 8601, and the text that this is read as. It reports false if no number is read as that.
func (w *Workbook) Serial(iso string, style int) (serial, text string, ok bool) {
	if !w.ShowsDate(style) {
		return "", "", false
	}
	days, want, ok := daysOf(iso, w.date1904)
	serial = strconv.FormatFloat(days, 'f', -1, 64)
	text, shown := dateText([]byte(serial), w.dateStyles[style], w.date1904)
	return serial, text, ok && shown && text == want
}

// daysOf undoes dateText. It also returns the date or time as that spells it.
func daysOf(iso string, date1904 bool) (days float64, text string, ok bool) {
	const day = 86400e3
	iso = strings.TrimSuffix(iso, "Z")
	for _, layout := range []string{time.DateOnly, "2006-01-02T15:04:05"} {
		if t, err := time.Parse(layout, iso); err == nil {
			epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
			if date1904 {
				epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
			}
			// Programs disagree about the days before March 1900.
			days = float64(t.UnixMilli()-epoch.UnixMilli()) / day
			return days, strings.TrimSuffix(t.Format("2006-01-02T15:04:05.999999999"), "T00:00:00"), date1904 || days >= 61
		}
	}
	hours, rest, _ := strings.Cut(iso, ":")
	h, err := strconv.ParseUint(hours, 10, 16)
	t, restErr := time.Parse("04:05", rest)
	ms := int64(h)*3600e3 + int64(t.Minute()*60e3+t.Second()*1e3+t.Nanosecond()/1e6)
	text = strings.TrimSuffix(fmt.Sprintf("%02d:%s", h, t.Format("04:05.000")), ".000")
	return float64(ms) / day, text, err == nil && restErr == nil && t.Nanosecond()%1e6 == 0
}
