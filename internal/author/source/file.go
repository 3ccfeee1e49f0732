package source

import (
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"weak"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// A File is what one file holds. It depends on the file's bytes and the options
// alone, so files can be read side by side, and kept. It never changes, and
// is safe for concurrent use. What concerns several files is left to [Set.Add].
type File struct {
	*Content
	findings
	records []Record
	headers []registryHeader
}

// Content is the bytes of a file. Readers with different options share one Content,
// since a workbook can have a source for each of hundreds of sheets.
type Content struct {
	Path string
	Data []byte // nil if it could not be read
	// Sum returns a hash of the bytes.
	Sum  func() xxh3.Uint128
	book atomic.Pointer[weak.Pointer[parse.Workbook]]
}

// NewContent keeps data, which must not change.
func NewContent(path string, data []byte) *Content {
	return &Content{Path: path, Data: data, Sum: sync.OnceValue(func() xxh3.Uint128 { return xxh3.Hash128(data) })}
}

// workbook opens the content as one, unless that has been done and is still in memory.
func (c *Content) workbook() (book *parse.Workbook, err error) {
	if last := c.book.Load(); last != nil {
		book = last.Value()
	}
	if book == nil {
		if book, err = parse.OpenWorkbook(c.Path, c.Data); err != nil {
			return nil, err
		}
		opened := weak.Make(book)
		c.book.Store(&opened)
	}
	return book.Again(), nil
}

// findings are all that reading a file has found beside its records.
type findings struct {
	Inputs           []*Input
	Errors, Warnings Problems
	Words            []word
	Found            map[string]bool // the fields that the options name and some input has
	Choices          []string        // see [Set.Choices]
	Sections         []string        // see [Set.Sections]
	Doubts           []string        // see [filter.noteDoubts]
	// Unread says that an error kept some records out.
	Unread bool
	// Unsure says that a layer's file has values whose types depend on what lies below it.
	Unsure bool
}

// A reader makes one [File].
type reader struct {
	out     *File
	opts    *Options
	types   map[string]*schema.Type // see namedType
	words   map[[2]string]bool      // those in out.Words
	earlier []Record                // see reuseOrRecord
	guesses map[string]HeaderGuess  // only for [GuessHeaders]
}

func newReader(opts *Options, content *Content) *reader {
	out := &File{Content: content, findings: findings{Found: map[string]bool{}}}
	return &reader{out: out, opts: opts, types: map[string]*schema.Type{}, words: map[[2]string]bool{}}
}

func (r *reader) add(rec *Record) {
	rec.Input.Records++
	r.out.records = append(r.out.records, *rec)
	if r.opts.Step != nil && len(r.out.records)%recordsPerStep == 0 {
		r.opts.Step(rec.Input.File)
	}
}

// Parse reads the bytes of a file. The options must have passed [Options.Check].
// earlier, which may be nil, is what other bytes at its path gave with the same options.
// It only makes the result quicker.
func Parse(opts *Options, content *Content, earlier *File) *File {
	r := newReader(opts, content)
	if earlier != nil {
		r.earlier = earlier.records
	}
	if err := r.data(content.Path, content.Data); err != nil {
		r.abandon(Place{File: content.Path}, err)
	}
	return r.out
}

// Unreadable stands for a file whose bytes cannot be had.
func Unreadable(path string, err error) *File {
	r := newReader(nil, NewContent(path, nil))
	r.abandon(Place{File: path}, err)
	return r.out
}

// InParallel returns read(0) to read(n-1), which it calls on all processors.
func InParallel(n int, read func(i int) *File) []*File {
	files := make([]*File, n)
	var taken atomic.Int64
	var readers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		readers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(n); i = taken.Add(1) - 1 {
				files[i] = read(int(i))
			}
		})
	}
	readers.Wait()
	return files
}

// recordsPerStep is how many records a reader makes between two calls of [Options.Step].
const recordsPerStep = 1024

// Steps returns an [Options.Step] that tells progress, which may be nil, the count of records in all files so far.
func Steps(progress func(file string, records int)) func(file string) {
	if progress == nil {
		return nil
	}
	var mu sync.Mutex
	records := 0
	return func(file string) {
		mu.Lock()
		defer mu.Unlock()
		records += recordsPerStep
		progress(file, records)
	}
}

// Read adds the records of the files, and what is wrong with them, to the set.
func (s *Set) Read(opts Options, paths ...string) {
	if err := opts.Check(); err != nil {
		s.Errors, s.unread = append(s.Errors, Problem{Message: err.Error()}), true
		return
	}
	open := opts.Open
	if open == nil {
		open = parse.ReadFile
	}
	opts.known = sync.OnceValue(opts.storedFields)
	var opening sync.Mutex // two of the paths may be standard input
	s.Add(&opts, InParallel(len(paths), func(i int) *File {
		opening.Lock()
		data, err := open(paths[i])
		if opening.Unlock(); err != nil {
			return Unreadable(paths[i], err)
		}
		return Parse(&opts, NewContent(paths[i], data), nil)
	})...)
}

// Add adds files that were read with the same options, and what is wrong with them together.
func (s *Set) Add(opts *Options, files ...*File) {
	inputs, errs := len(s.Inputs), len(s.Errors)
	found, keyless := map[string]bool{}, map[string]int{}
	count := 0
	for _, f := range files {
		count += len(f.records)
	}
	s.Records, s.index = slices.Grow(s.Records, count), nil
	for _, f := range files {
		s.Inputs, s.Errors = append(s.Inputs, f.Inputs...), append(s.Errors, f.Errors...)
		s.headers, s.unread = append(s.headers, f.headers...), s.unread || f.Unread
		s.Choices, s.Sections = append(s.Choices, f.Choices...), append(s.Sections, f.Sections...)
		s.addWarnings(f)
		for name, has := range f.Found {
			found[name] = found[name] || has
		}
		for i := range f.records {
			s.Records = append(s.Records, &f.records[i])
		}
		if slices.ContainsFunc(f.Inputs, func(in *Input) bool { return in.Key == "" }) {
			numberEquals(s.Records[len(s.Records)-len(f.records):], keyless)
		}
	}
	s.reportDoubts(opts, files)
	s.reportUnfound(opts, s.Inputs[inputs:], found)
	for _, in := range s.Inputs[inputs:] {
		if in.Records == 0 && in.Format != PO && len(s.Errors) == errs && len(s.headers) == 0 && (opts.Where == "" || count == 0) {
			s.Warnings = append(s.Warnings, parse.Errorf(in.Place(), "has no records"))
		}
	}
}

// numberEquals tells key-less records with the same content apart. seen counts them by name.
func numberEquals(records []*Record, seen map[string]int) {
	for i, rec := range records {
		if !rec.keyless {
			continue
		}
		if seen[rec.Name]++; seen[rec.Name] > 1 {
			numbered := *rec
			numbered.Name = fmt.Sprintf("%s_%d", rec.Name, seen[rec.Name])
			numbered.seal()
			records[i] = &numbered
		}
	}
}

// Detach gives the set records of its own, which may then be changed.
func (s *Set) Detach() {
	own := make([]Record, len(s.Records))
	for i, rec := range s.Records {
		own[i], s.Records[i] = *rec, &own[i]
	}
}
