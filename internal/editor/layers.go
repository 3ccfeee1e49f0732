package editor

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/author/writeback"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/value"
)

// A layerList has the layers of a project, and says which of them a snapshot was built with.
type layerList struct {
	Declared []layerInfo `json:"declared"`
	Chosen   []string    `json:"chosen"`
	On       []string    `json:"on"` // the chosen ones and all that they need, in the order in which they apply
}

type layerInfo struct {
	Name        string   `json:"name"`
	Needs       []string `json:"needs,omitempty"`
	OnlyPatches bool     `json:"only_patches,omitempty"` // it cannot add an item
}

// layersOf returns nil if there are no layers. While the project file has faults, only the chosen ones are known.
func (e *Editor) layersOf(s *itemreg.Snapshot) *layerList {
	origin, built := project.Built(s, e.db)
	if !built {
		return nil
	}
	list := &layerList{Chosen: orEmpty(origin.Layers()), On: orEmpty(origin.Layers())}
	if p, err := project.Load(origin.Project()); err == nil {
		for _, l := range p.Layers {
			info := layerInfo{Name: l.Name, OnlyPatches: !slices.ContainsFunc(l.Sources, func(src *project.Source) bool { return src.Mode != project.Patch })}
			for _, need := range l.Needs {
				info.Needs = append(info.Needs, need.Name)
			}
			list.Declared = append(list.Declared, info)
		}
		if layered, err := p.With(list.Chosen...); err == nil {
			list.On = orEmpty(layered.On())
		}
	}
	for _, name := range list.Chosen {
		if !slices.ContainsFunc(list.Declared, func(l layerInfo) bool { return l.Name == name }) {
			list.Declared = append(list.Declared, layerInfo{Name: name}) // so that it can be switched off
		}
	}
	if list.Declared == nil {
		return nil
	}
	return list
}

// chosenIn returns the layers that a snapshot's build was asked for.
func chosenIn(s *itemreg.Snapshot) []string {
	origin, _ := project.Built(s, "")
	return origin.Layers()
}

func layersText(names []string) string {
	if len(names) == 0 {
		return "no layer"
	}
	return strings.Join(names, ", ")
}

// checkSeenLayers refuses a request that names the layers which its client saw, if a snapshot has others.
func checkSeenLayers(r *http.Request, s *itemreg.Snapshot) error {
	query := r.URL.Query()
	if !query.Has("layers") {
		return nil
	}
	seen, now := strings.FieldsFunc(query.Get("layers"), func(c rune) bool { return c == ',' }), chosenIn(s)
	if len(without(seen, now))+len(without(now, seen)) == 0 {
		return nil
	}
	return failf(http.StatusConflict, "this change was made with %s on, and now there is %s: switch back, or make it again", layersText(seen), layersText(now))
}

// buildAdvice finds where an error says how to switch layers in a terminal.
var buildAdvice = regexp.MustCompile(`run 'itemreg build((?: --layer [^ ']+)*)'`)

// withLayersButton returns an error that says how to switch them in the editor.
func withLayersButton(err error) error {
	if err == nil || !buildAdvice.MatchString(err.Error()) || errors.Is(err, writeback.ErrUnbuilt) {
		return err
	}
	f := asFailure(err)
	reword := func(text string) string {
		return buildAdvice.ReplaceAllStringFunc(text, func(advice string) string {
			flags := buildAdvice.FindStringSubmatch(advice)[1]
			return "choose " + layersText(strings.Split(flags, " --layer ")[1:]) + " with the Layers button"
		})
	}
	f.Message = reword(f.Message)
	for i := range f.Problems {
		f.Problems[i].Message = reword(f.Problems[i].Message)
	}
	return f
}

type switched struct {
	Revision  uint64          `json:"revision"`
	Committed bool            `json:"committed"`
	Total     int             `json:"total"`
	Warnings  source.Problems `json:"warnings"`
}

// switchLayers builds the project with another choice of layers.
func (e *Editor) switchLayers(r *http.Request) (any, error) {
	var body struct {
		Chosen []string `json:"chosen"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	} else if body.Chosen == nil {
		return nil, failf(http.StatusBadRequest, `send the layers to switch on as "chosen", or [] for none`)
	}
	e.writing.Lock()
	defer e.writing.Unlock()
	origin, built := project.Built(e.reg.Snapshot(), e.db)
	if !built {
		return nil, failf(http.StatusConflict, "only a registry that is built from a project has layers to switch")
	}
	p, err := project.Load(origin.Project())
	if err == nil {
		p, err = p.With(body.Chosen...)
	}
	if err == nil {
		_, err = p.FinishChange()
	}
	if err != nil {
		return nil, err
	}
	checkout := p.Read(project.ReadOptions{Cache: &e.sources})
	result, err := checkout.BuildInto(e.reg, e.db, project.BuildOptions{
		Hold: true, Warn: true, Author: authorOf(r), Message: "build with " + layersText(p.Chosen()),
		BeforeCommit: func(base, _ *itemreg.Snapshot) error {
			var moved error
			if path := checkout.Stale(); path != "" {
				moved = fmt.Errorf("%w: %s; try again", writeback.ErrStale, path)
			}
			return cmp.Or(checkSeenLayers(r, base), moved)
		},
	})
	if err != nil {
		return nil, err
	}
	e.noteBuild(project.Report{Result: result})
	total := len(result.Added) + len(result.Changed) + len(result.Renamed) + len(result.Removed)
	return switched{result.Revision, result.Committed, total, orEmpty(head(result.Warnings))}, nil
}

// changedLayers returns the layers whose records differ between two snapshots, with "" for the project's own files.
func changedLayers(base, next *itemreg.Snapshot, changes []change) []string {
	origin, _ := project.Built(base, "")
	if len(origin.On()) == 0 {
		return nil
	}
	said := func(s *itemreg.Snapshot, name string) map[string]string {
		texts := map[string]string{}
		if it := lookup.Any(s, name); it != nil {
			def := commit.Definition(it.Definition())
			for _, layer := range records(def) {
				if one, _ := def.In(layer); layer != "" || project.Definer(def, nil, nil) == "" {
					text, _ := json.Marshal(itemreg.Definition(one)) // it was stored, so it is valid
					texts[layer] = string(text)
				}
			}
		}
		return texts
	}
	changed := map[string]bool{}
	for _, c := range changes {
		before, after := said(base, cmp.Or(c.OldName, c.Name)), said(next, c.Name)
		for _, layer := range value.SortedKeys(before, after) {
			changed[layer] = changed[layer] || before[layer] != after[layer]
		}
	}
	return slices.DeleteFunc(append([]string{""}, origin.On()...), func(layer string) bool { return !changed[layer] })
}
