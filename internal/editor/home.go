package editor

import (
	"net/http"
	"path/filepath"
	"slices"
	"sync"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/schema"
)

// A home says where in the sources an item lives, and why it cannot be changed here.
type home struct {
	Place  string `json:"place,omitempty"`
	Locked string `json:"locked,omitempty"`
}

func (e *Editor) homes(s *itemreg.Snapshot) func(*itemreg.Item) home {
	m := writeback.Of(s, e.db)
	return func(it *itemreg.Item) home {
		h := m.Home(it)
		if !h.Known {
			return home{Locked: h.ReadOnly}
		}
		h.Place.File = inProject(m.Project(), h.Place.File)
		return home{h.Place.String(), h.ReadOnly}
	}
}

// inProject returns a file's path from the folder of the project file.
func inProject(projectFile, file string) string {
	if rel, err := filepath.Rel(filepath.Dir(projectFile), file); err == nil {
		return filepath.ToSlash(rel)
	}
	return file
}

// A sourceFile is a file or a sheet that can take a new item.
type sourceFile struct {
	File      string            `json:"file"`
	Sheet     string            `json:"sheet,omitempty"`
	Layer     string            `json:"layer,omitempty"`
	Prefix    string            `json:"prefix,omitempty"`
	Kind      string            `json:"kind,omitempty"`
	Key       [][]any           `json:"key,omitempty"`
	Templates bool              `json:"templates,omitempty"`
	Kinds     map[string]int    `json:"kinds"`
	Last      string            `json:"last"`
	LastOf    map[string]string `json:"last_of"`
}

type fileList struct {
	Files []*sourceFile `json:"files"`
}

func (e *Editor) files(*http.Request) (any, error) {
	s := e.reg.Snapshot()
	return e.fileLists.get(s, func() (fileList, error) {
		list := fileList{[]*sourceFile{}}
		origin, built := project.Built(s, e.db)
		if !built {
			return list, nil
		}
		p, err := origin.Load()
		if err != nil {
			return list, err
		}
		checkout := p.Read(project.ReadOptions{})
		byInput := map[*source.Input]*sourceFile{}
		for i := range checkout.Records {
			rec := checkout.Records[i]
			o := &checkout.SourceOf(rec.Input).Options
			if o.Keyless || rec.Input.Format.ReadOnly() {
				continue
			}
			f := byInput[rec.Input]
			if f == nil {
				f = &sourceFile{
					File: inProject(p.Path, rec.Input.File), Sheet: rec.Input.Sheet, Layer: rec.Layer(), Prefix: o.Prefix, Kind: o.Kind, Templates: o.Templates,
					Key:   keyFields(rec.Input, o, s.Schema().Kind(checkout.KindOf(rec)).Type()),
					Kinds: map[string]int{}, LastOf: map[string]string{},
				}
				byInput[rec.Input], list.Files = f, append(list.Files, f)
			}
			kind := checkout.KindOf(rec)
			f.Kinds[kind]++
			f.Last, f.LastOf[kind] = rec.Name, rec.Name
		}
		return list, nil
	})
}

// keyFields returns, for each part of an input's composite key, the keys and indexes that lead to its field.
func keyFields(in *source.Input, o *source.Options, t *schema.Type) (fields [][]any) {
	for _, part := range in.KeyParts {
		path, _ := o.FieldOf(part, t)
		steps := make([]any, len(path))
		for i, step := range path {
			if steps[i] = step.Key; step.Index >= 0 {
				steps[i] = step.Index
			}
		}
		fields = append(fields, steps)
	}
	return fields
}

// listSeparators returns a function that gives the list separator which an item's
// source declares, or "". It reads the sources only if one of them declares any.
func (e *Editor) listSeparators(s *itemreg.Snapshot) func(*itemreg.Item) string {
	read := sync.OnceValue(func() *project.Checkout {
		origin, built := project.Built(s, e.db)
		if !built {
			return nil
		}
		declares := func(src *project.Source) bool { return src.Options.ListSeparator != "" }
		p, err := origin.Load()
		if err != nil || !slices.ContainsFunc(p.Sources, declares) {
			return nil // the commit reports a project file that cannot be read
		}
		return p.Read(project.ReadOptions{})
	})
	return func(it *itemreg.Item) string {
		if checkout := read(); checkout != nil {
			if rec := checkout.Find(it.Name()); rec != nil {
				return checkout.SourceOf(rec.Input).Options.ListSeparator
			}
		}
		return ""
	}
}
