package parse

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"unicode/utf8"
)

// A Workbook is an XLSX file whose sheets are read on request.
//
// It streams each sheet once and keeps only the cells' values and bytes. Excelize
// tells no positions, and takes 3.8 times the CPU time and 6.5 times the allocated
// bytes for the bare values, without types and merged ranges (BenchmarkWorkbook).
type Workbook struct {
	Sheets []Sheet

	file       string
	data       []byte
	archive    *zip.Reader
	main       string // the part that lists the sheets
	parts      map[string]*zip.File
	strings    []sharedString
	padded     map[int]string // the shared strings that have space around them, with it
	dateStyles []dateStyle
	stylesLost bool // it links to a part with styles, and has none
	date1904   bool
	// uncalculated says that the program which wrote it does not vouch for the results of its formulas.
	uncalculated bool
	// placeholders says that it is from XlsxWriter, and so pandas, which saves 0 for every result that it is not told.
	placeholders     bool
	zipped, unzipped int64
	opened           *Workbook        // keeps the one that this is a copy of in memory
	copies           map[string]int64 // for each sheet that was read, the bytes that sharing and merging add
}

// A sharedString is text that any number of cells can show.
type sharedString struct {
	text string
	lost bool // it has U+FFFD
}

// A Sheet is one of a workbook's worksheets.
type Sheet struct {
	Name   string
	Hidden bool
	part   string
}

// OpenWorkbook reads the list of sheets and what they share.
func OpenWorkbook(file string, data []byte) (*Workbook, error) {
	if !IsZip(data) {
		what := binaryKind(data)
		if what == "" {
			what = "is not an XLSX workbook: save it as one, or give it the extension of its real format"
		}
		return nil, Errorf(Place{File: file}, "%s", what)
	}
	if bytes.Contains(data[:min(len(data), 100)], []byte("mimetypeapplication/vnd.oasis.opendocument")) {
		return nil, Errorf(Place{File: file}, "is an OpenDocument file: save it as .xlsx")
	}
	w := &Workbook{file: file, zipped: int64(len(data)), parts: map[string]*zip.File{}, copies: map[string]int64{}}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, w.damaged(err)
	}
	if archive.Comment == unsettled {
		return nil, unsettledProblem(file)
	}
	w.data, w.archive = data, archive
	// The zip reader refuses a part that outgrows its declared size.
	for _, f := range archive.File {
		if w.unzipped += int64(min(f.UncompressedSize64, MaxSize+1)); w.unzipped > MaxSize {
			return nil, Errorf(Place{File: file}, "is over the limit of 1 GiB when unzipped: split it")
		}
		w.parts[partKey(f.Name)] = f
	}
	if err := w.readIndex(); err != nil {
		return nil, w.damaged(err)
	}
	return w, nil
}

// Again returns a new handle on the workbook. It may be used concurrently with
// the others, and has a size limit of its own.
func (w *Workbook) Again() *Workbook {
	again := *w
	again.copies, again.opened = map[string]int64{}, w
	return &again
}

func partKey(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

func (w *Workbook) damaged(err error) Problem {
	if errors.Is(err, errManyTags) {
		return Errorf(Place{File: w.file}, "is over the limit of XML tags for a workbook of its size: delete the rows, columns and styles that are not in use, and save it again in a spreadsheet program")
	}
	return Errorf(Place{File: w.file}, "is damaged, or is not an XLSX workbook (%v): save it again as .xlsx", err)
}

// read passes one part of the zip file to fn.
func (w *Workbook) read(part string, fn func(io.Reader) error) error {
	f := w.parts[partKey(part)]
	if f == nil {
		return fmt.Errorf("it has no part %s", part)
	}
	r, err := f.Open()
	if err != nil {
		return err
	}
	defer func() { _ = r.Close() }()
	limited := &tagLimit{r, max(maxTagsPerByte*w.zipped, freeTags)}
	if err := fn(limited); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, limited) // the checksum is checked at the end
	return err
}

var errManyTags = errors.New("too many tags")

// A tagLimit fails after some number of tags. Each takes many times its size in memory, and a zip file holds 250 in a byte.
type tagLimit struct {
	io.Reader
	left int64
}

func (l *tagLimit) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	if l.left -= int64(bytes.Count(p[:n], []byte("<"))); l.left < 0 {
		return 0, errManyTags
	}
	return n, err
}

func (w *Workbook) unmarshal(part string, v any) error {
	return w.read(part, func(r io.Reader) error {
		return xml.NewTokenDecoder(&fallbacks{Decoder: xml.NewDecoder(&tagLimit{r, freeTags})}).Decode(v)
	})
}

// extendedMarkup is the element, inside an AlternateContent, that has the version
// for programs which know some extension (ECMA-376 part 3).
const extendedMarkup = "Choice"

// fallbacks puts the fallback of each AlternateContent in its place, and limits the depth.
type fallbacks struct {
	*xml.Decoder
	depth  int
	choice int // the depth of the extended markup that is being passed over, or 0
}

func (f *fallbacks) Token() (xml.Token, error) {
	for {
		token, err := f.Decoder.Token()
		var name string
		switch t := token.(type) {
		case xml.StartElement:
			if name, f.depth = t.Name.Local, f.depth+1; f.depth > MaxDepth {
				return nil, fmt.Errorf("its XML is nested deeper than the limit of %d levels", MaxDepth)
			} else if name == extendedMarkup && f.choice == 0 {
				f.choice = f.depth
			}
		case xml.EndElement:
			name, f.depth = t.Name.Local, f.depth-1
		}
		switch {
		case f.choice > f.depth:
			f.choice = 0
		case err != nil, f.choice == 0 && name != "AlternateContent" && name != "Fallback":
			return token, err
		}
	}
}

// A Link leads from one part of a workbook to another.
type Link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"` // its last word, such as "worksheet"
	Target string `xml:"Target,attr"`
}

// relationships returns what a part links to, with each Type cut to its last word.
func (w *Workbook) relationships(part string) ([]Link, error) {
	var list struct {
		Links []Link `xml:"Relationship"`
	}
	err := w.unmarshal(LinksPart(part), &list)
	for i, link := range list.Links {
		list.Links[i].Type = path.Base(link.Type)
		if !strings.HasPrefix(link.Target, "/") {
			list.Links[i].Target = path.Join(path.Dir(part), link.Target)
		}
	}
	return list.Links, err
}

// xlsxWriterEngine is the version of Excel's calculator that XlsxWriter claims.
const xlsxWriterEngine = "124519"

func isOn(flag string) bool { return flag == "1" || flag == "true" }

// IsOff reports whether a boolean attribute of a workbook says false. One that is absent does not.
func IsOff(flag string) bool { return flag == "0" || flag == "false" }

func (w *Workbook) readIndex() error {
	main := "xl/workbook.xml"
	if links, err := w.relationships(""); err == nil {
		for _, link := range links {
			if link.Type == "officeDocument" {
				main = link.Target
			}
		}
	}
	var book struct {
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Calculation struct {
			Engine    string `xml:"calcId,attr"`
			Mode      string `xml:"calcMode,attr"`
			OnLoad    string `xml:"fullCalcOnLoad,attr"`
			OnSave    string `xml:"calcOnSave,attr"`
			Completed string `xml:"calcCompleted,attr"`
		} `xml:"calcPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := w.unmarshal(main, &book); err != nil {
		return err
	}
	w.main, w.date1904 = main, book.Properties.Date1904
	calc := book.Calculation
	w.uncalculated = isOn(calc.OnLoad) || IsOff(calc.Completed) || calc.Mode == "manual" && IsOff(calc.OnSave)
	w.placeholders = isOn(calc.OnLoad) && calc.Engine == xlsxWriterEngine
	links, err := w.relationships(main)
	if err != nil {
		return err
	}
	byID := map[string]Link{}
	for _, link := range links {
		byID[link.ID] = link
		switch {
		case w.parts[partKey(link.Target)] == nil:
			w.stylesLost = w.stylesLost || link.Type == "styles"
		case link.Type == "sharedStrings" && w.strings == nil:
			err = errors.Join(err, w.read(link.Target, w.readStrings))
		case link.Type == "styles" && w.dateStyles == nil:
			err = errors.Join(err, w.readStyles(link.Target))
		}
	}
	taken := map[string]bool{}
	for _, s := range book.Sheets {
		switch link, ok := byID[s.Link]; {
		case s.Link == "": // a module of macros from an old workbook
		case !ok || taken[partKey(link.Target)]:
			return fmt.Errorf("the sheet %s has no part of its own", Quote(s.Name))
		case link.Type == "worksheet":
			taken[partKey(link.Target)] = true
			w.Sheets = append(w.Sheets, Sheet{Name: s.Name, Hidden: s.State != "" && s.State != "visible", part: link.Target})
		}
	}
	if len(w.Sheets) == 0 {
		return errors.New("it has no sheets")
	}
	return err
}

func (w *Workbook) readStrings(r io.Reader) error {
	w.strings, w.padded = []sharedString{}, map[int]string{}
	var text []byte
	s := newXMLScanner(&tagLimit{r, max(maxTextTagsPerByte*w.zipped, freeTags)})
	for s.next() {
		if s.opens && string(s.name) == "si" {
			text = s.richText(text[:0])
			whole := unescapeUnits(text)
			shown := string(bytes.TrimSpace(whole))
			if len(shown) < len(whole) {
				w.padded[len(w.strings)] = string(whole)
			}
			w.strings = append(w.strings, sharedString{shown, strings.ContainsRune(shown, utf8.RuneError)})
		}
	}
	return s.err
}

func (w *Workbook) readStyles(part string) error {
	var styles struct {
		Formats []struct {
			ID   int    `xml:"numFmtId,attr"`
			Code string `xml:"formatCode,attr"`
		} `xml:"numFmts>numFmt"`
		Cells []struct {
			Format int `xml:"numFmtId,attr"`
		} `xml:"cellXfs>xf"`
	}
	if err := w.unmarshal(part, &styles); err != nil {
		return err
	}
	custom := map[int]dateStyle{}
	for _, f := range styles.Formats {
		custom[f.ID] = dateStyleOfCode(f.Code)
	}
	w.dateStyles = make([]dateStyle, len(styles.Cells))
	for i, c := range styles.Cells {
		style, ok := custom[c.Format]
		if !ok {
			style = builtinDateStyle(c.Format)
		}
		w.dateStyles[i] = style
	}
	return nil
}
