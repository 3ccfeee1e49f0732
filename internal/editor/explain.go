package editor

import (
	"net/http"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/explain"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/author/writeback"
)

// explanation tells the files, lines, layers and parents that made each value of an item.
func (e *Editor) explanation(r *http.Request) (any, error) {
	s := e.reg.Snapshot()
	it, err := find(s, r.PathValue("item"))
	if err != nil {
		return nil, err
	}
	told, err := explain.Item(e.reg, it.Name(), explain.Options{DB: e.db, Cache: &e.sources})
	if err != nil {
		return nil, err
	}
	shorten := e.placeShortener(s)
	for _, v := range told.Values {
		for i := range v.Steps {
			shorten(&v.Steps[i].Place)
		}
	}
	for i := range told.SetAside {
		shorten(&told.SetAside[i].Place)
	}
	return told, nil
}

// placeShortener returns a function that gives a place's file from the folder of the project.
func (e *Editor) placeShortener(s *itemreg.Snapshot) func(*source.Place) {
	projectFile, short := writeback.Of(s, e.db).Project(), map[string]bool{"": true}
	return func(at *source.Place) {
		if !short[at.File] { // values may share their steps
			at.File = inProject(projectFile, at.File)
			short[at.File] = true
		}
	}
}
