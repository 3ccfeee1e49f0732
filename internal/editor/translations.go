package editor

import (
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/phrase"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/translate"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/search"
)

// translations remembers which translations need work. That is found when it is asked for, so no save waits for it.
type translations struct {
	mu     sync.Mutex // a Status is for one goroutine
	status lastResult[marksKey, *translate.Status]
	counts lastResult[*translate.Status, []translate.Count]
}

type marksKey struct {
	snapshot *itemreg.Snapshot
	stamp    string
}

// marksStamp changes with the file of marks, which can change while the registry does not.
func (e *Editor) marksStamp(s *itemreg.Snapshot) string {
	if origin, built := project.Built(s, e.db); built {
		if info, err := os.Stat(project.MarksPath(origin.Project())); err == nil {
			return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return ""
}

func (e *Editor) withStatus(s *itemreg.Snapshot, use func(*translate.Status)) error {
	e.translations.mu.Lock()
	defer e.translations.mu.Unlock()
	st, err := e.translations.status.get(marksKey{s, e.marksStamp(s)}, func() (*translate.Status, error) { return translate.StatusOf(s, e.db, &e.sources) })
	if err != nil {
		return failf(http.StatusConflict, "%v", err)
	}
	use(st)
	return nil
}

func (e *Editor) countTranslations(*http.Request) (any, error) {
	var answer struct {
		From      string            `json:"from"`
		Languages []translate.Count `json:"languages"`
	}
	err := e.withStatus(e.reg.Snapshot(), func(st *translate.Status) {
		answer.From = st.From()
		answer.Languages, _ = e.translations.counts.get(st, func() ([]translate.Count, error) { return st.Counts(), nil })
	})
	return answer, err
}

type staleTexts struct {
	Texts []translate.StaleText `json:"texts"`
}

func (e *Editor) stale(r *http.Request) (any, error) {
	s := e.reg.Snapshot()
	it, err := find(s, r.PathValue("item"))
	if err != nil {
		return nil, err
	}
	var answer staleTexts
	err = e.withStatus(s, func(st *translate.Status) { answer.Texts = orEmpty(head(st.Stale(it))) })
	return answer, err
}

// accept says that a stale text is still right. The body has the source that the user saw.
func (e *Editor) accept(r *http.Request) (any, error) {
	var body struct {
		Field  string `json:"field"`
		Lang   string `json:"lang"`
		Source string `json:"source"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	answer := staleTexts{[]translate.StaleText{}}
	var sources *project.Checkout
	opts := writeback.Options{Cache: &e.sources, Read: func(c *project.Checkout) { sources = c }}
	opts.Mark = func(marks *phrase.Marks, s *itemreg.Snapshot) error {
		texts, err := translate.Accept(s, sources.Project, marks, phrase.ID{Item: r.PathValue("item"), Field: body.Field}.String(), body.Lang)
		if err != nil {
			return failf(http.StatusUnprocessableEntity, "%v", err)
		} else if slices.ContainsFunc(texts, func(t translate.StaleText) bool { return t.Source != body.Source }) {
			return failf(http.StatusPreconditionFailed, "the source has changed again: look at it anew")
		}
		answer.Texts = orEmpty(texts)
		return nil
	}
	err := writeback.UpdateWith(e.reg, e.db, opts, func(tx *itemreg.Tx) error {
		_, err := find(tx.Base(), r.PathValue("item"))
		return err
	})
	return answer, err
}

// keepUntranslated keeps the hits that have a text which is missing or stale, as a filter asks.
func (e *Editor) keepUntranslated(l *listing, f filter) error {
	if f.Missing+f.Stale == "" {
		return nil
	}
	return e.withStatus(l.Snapshot, func(st *translate.Status) {
		l.Hits = slices.DeleteFunc(l.Hits, func(hit search.Hit) bool {
			return f.Missing != "" && !st.Has(hit.Item, phrase.Missing, f.Missing) || f.Stale != "" && !st.Has(hit.Item, phrase.Stale, f.Stale)
		})
	})
}
