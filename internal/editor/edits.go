package editor

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/assign"
	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/formula"
	"github.com/itemreg/itemreg/internal/lookup"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/value"
	"github.com/itemreg/itemreg/schema"
)

// An edit sets one value of some items: those it names, and those that its filter chooses.
type edit struct {
	Items    []string `json:"items"`
	Filter   *filter  `json:"filter"`
	Except   []string `json:"except"`
	Path     string   `json:"path"`
	Text     *string  `json:"text"`
	Formula  string   `json:"formula"`
	Cell     *string  `json:"cell"`
	Add      string   `json:"add"`
	Remove   string   `json:"remove"`
	Revision *uint64  `json:"revision"`

	column   column
	path     value.Path
	compiled *formula.Expr
	seen     *itemreg.Snapshot // what the client saw of the value
}

// maxValues bounds what a short request can ask for with filters. One value of every item is always allowed.
const maxValues = 1_000_000

// A conflict is a value that somebody else changed after the client saw it.
type conflict struct {
	Item string      `json:"item"`
	Path string      `json:"path"`
	Now  *diff.Value `json:"now,omitempty"`
}

func (e *Editor) edit(r *http.Request) (any, error) {
	var body struct {
		Revision *uint64 `json:"revision"`
		Edits    []*edit `json:"edits"`
	}
	if err := readJSON(r, &body); err != nil {
		return nil, err
	}
	if body.Revision == nil {
		return nil, failf(http.StatusPreconditionRequired, "send the revision that the edits are based on")
	}
	snapshots := map[uint64]*itemreg.Snapshot{}
	seen, err := e.seenAt(*body.Revision, snapshots)
	if err != nil {
		return nil, err
	}
	values := 0
	for _, ed := range body.Edits {
		if err := e.prepare(r, ed); err != nil {
			return nil, err
		}
		if ed.seen, err = e.seenAt(*cmp.Or(ed.Revision, body.Revision), snapshots); err != nil {
			return nil, err
		}
		if values += len(ed.Items); values > max(maxValues, seen.Len()) {
			return nil, failf(http.StatusRequestEntityTooLarge, "the edits set more than %d values: send them in parts", max(maxValues, seen.Len()))
		}
	}
	return e.commit(r, func(tx *itemreg.Tx) (string, error) {
		if err := checkUnchanged(tx.Base(), body.Edits); err != nil {
			return "", err
		}
		sv, err := newSaver(r, tx)
		if err != nil {
			return "", err
		}
		return summarize(body.Edits), e.applyAll(sv, body.Edits)
	})
}

// seenAt returns the snapshot of a revision, and notes it among those that the request has loaded.
func (e *Editor) seenAt(revision uint64, loaded map[uint64]*itemreg.Snapshot) (s *itemreg.Snapshot, err error) {
	const maxRevisions = 100
	if s = loaded[revision]; s != nil {
		return s, nil
	}
	if len(loaded) == maxRevisions {
		return nil, failf(http.StatusBadRequest, "the edits are based on more than %d revisions: send them in parts", maxRevisions)
	}
	if s = e.reg.Snapshot(); s.Revision() != revision {
		if s, err = e.reg.SnapshotAt(revision); err != nil {
			return nil, failf(http.StatusPreconditionFailed, "the registry no longer knows revision %d: look at the items again", revision)
		}
	}
	loaded[revision] = s
	return s, nil
}

func (ed *edit) retags() bool { return ed.Add != "" || ed.Remove != "" }

// ways counts the ways in which an edit gives its value.
func (ed *edit) ways() (n int) {
	for _, given := range []bool{ed.Text != nil, ed.Formula != "", ed.Cell != nil, ed.retags()} {
		if given {
			n++
		}
	}
	return n
}

// prepare checks an edit, and turns its filter into names.
func (e *Editor) prepare(r *http.Request, ed *edit) (err error) {
	if ed == nil || ed.ways() != 1 {
		return failf(http.StatusBadRequest, "an edit needs either text or a formula, or else a cell, or tags to add or remove")
	}
	if ed.Items == nil && ed.Filter == nil {
		return failf(http.StatusBadRequest, "an edit needs items or a filter; the filter {} chooses all")
	}
	if ed.column, err = parseColumn(ed.Path); err != nil {
		return err
	}
	if ed.column.header == "name" {
		return failf(http.StatusBadRequest, "to change a name, use rename; a field called name has the path fields.name")
	}
	if ed.retags() && ed.column.header != "tags" {
		return failf(http.StatusBadRequest, "add and remove are for the path tags, not %s", ed.Path)
	}
	if ed.Filter != nil {
		all, err := e.all(r.Context(), *ed.Filter)
		if err != nil {
			return err
		}
		for _, hit := range all.Hits {
			ed.Items = append(ed.Items, hit.Item.Name())
		}
	}
	slices.Sort(ed.Items)
	slices.Sort(ed.Except)
	ed.Items = slices.DeleteFunc(slices.Compact(ed.Items), func(name string) bool {
		_, excepted := slices.BinarySearch(ed.Except, name)
		return excepted
	})
	return nil
}

// checkUnchanged refuses edits of values that differ from what the client saw.
// Two people may change different values of one item at the same time.
func checkUnchanged(base *itemreg.Snapshot, edits []*edit) error {
	var conflicts []conflict
	subjects := map[*itemreg.Snapshot]func(*itemreg.Item) *subject{}
	// said returns what an item's records say of a value, and which layers say something of it to an ancestor.
	said := func(s *itemreg.Snapshot, it *itemreg.Item, c column) (own, layers []string) {
		if subjects[s] == nil {
			subjects[s] = subjectsIn(s)
		}
		for _, t := range subjects[s](it).touches(c) {
			if !t.inherited {
				own = append(own, t.layer, t.op, value.JSON(t.operand))
			} else if t.layer != "" {
				layers = append(layers, t.layer)
			}
		}
		return own, layers
	}
	for _, ed := range edits {
		for _, name := range ed.Items {
			was := lookup.Any(ed.seen, name)
			now, err := find(base, name)
			if err != nil && was != nil {
				return failf(http.StatusPreconditionFailed, "%s was deleted meanwhile", name)
			} else if err != nil {
				return err
			}
			for _, old := range now.Redirects() {
				was = cmp.Or(was, lookup.Any(ed.seen, old)) // the client has followed a rename since
			}
			if ed.seen == base || ed.retags() {
				continue
			}
			if was != nil && !ed.column.caseChanged(base, was, now) {
				watched := ed.column
				if u, isTag := watched.tagOf(base, now); isTag {
					watched = u.whole // of which a new case drops some
				}
				before, layersBefore := said(ed.seen, was, watched.wholeList())
				if after, layers := said(base, now, watched.wholeList()); slices.Equal(before, after) && slices.Equal(layersBefore, layers) {
					continue
				}
			}
			c := conflict{Item: now.Name(), Path: ed.Path}
			own, _ := said(base, now, ed.column)
			if v, has := ed.column.of(now); has && own != nil {
				c.Now = &diff.Value{V: v}
			}
			conflicts = append(conflicts, c)
		}
	}
	if conflicts == nil {
		return nil
	}
	f := failf(http.StatusPreconditionFailed, "%s of %s was changed meanwhile", conflicts[0].Path, conflicts[0].Item)
	f.Conflicts = head(conflicts)
	return f
}

// applyAll makes the edits. It reports every value that is refused, and not just the first.
func (e *Editor) applyAll(sv *saver, edits []*edit) error {
	var problems []itemreg.Problem
	var grown commit.Growth
	tx, subjectOf := sv.tx, subjectsIn(sv.tx.Base())
	cells := cellReader{e, tx, spellerOf(tx.Schema()), e.listSeparators(tx.Base())}
	for _, ed := range edits {
		var err error
		if ed.path, err = value.ParseTarget(ed.Path); err != nil {
			return err
		} else if ed.Formula == "" {
			continue
		} else if ed.compiled, err = e.compile(tx.Base(), ed.Formula); err != nil {
			return failf(http.StatusBadRequest, "%v", err)
		}
	}
	for j := range sv.inOrder(tagsFirst(tx.Base(), edits)) {
		name := j.item.Name()
		before := commit.Of(tx).Size(name)
		err := j.apply(sv, subjectOf(j.item), cells)
		if err := grown.Add(commit.Of(tx), commit.Of(tx).Size(name)-before); err != nil {
			return failf(http.StatusUnprocessableEntity, "%v", err)
		}
		if err != nil && !errors.Is(err, errAsItIs) {
			problems = append(problems, itemreg.Problem{Item: name, Path: j.Path, Message: err.Error()})
		}
	}
	return sv.refusal(problems)
}

// apply makes an edit to one item, of which sub is as the client saw it.
func (j job) apply(sv *saver, sub *subject, cells cellReader) error {
	ed, it := j.edit, j.item
	c, name := ed.column, it.Name()
	shown, has := c.of(it)
	declared, _ := c.declaredIn(sv.tx.Base(), it)
	if ed.Cell != nil && c.header == "" && isSum(*ed.Cell, declared, shown) {
		return sv.putSum(sub, c, *ed.Cell)
	}
	current := sub
	if j.shifted {
		current = sv.subject(name)
	}
	// A computed default goes on following its inputs, when a range comes back with other ones.
	if j.shifted && c.header == "" && formulaOf(sub.kind.Field(c.path[0].Key), current.touches(c)) == "" {
		shown, has = current.shown(c.path)
	}
	simple, layer := sv.isSimple(current, c), sv.layerFor(current, c, false)
	if c.header == "tags" && (!simple || sub.def.Layers != nil || j.shifted) {
		return j.applyToTags(sv, sub, cells)
	}
	var text string
	var err error
	if ed.Cell != nil {
		text, err = cells.read(it, c, *ed.Cell, shown, has)
	} else {
		text, err = ed.textFor(sv, it, sub)
	}
	switch now := valueOf(text); {
	case err != nil:
		return err
	case simple:
		err = sv.in("").Apply(name, []assign.Assignment{{Path: ed.path, Text: text}})
	case j.shifted && has && isSame(now, shown) && !current.isChangedAfter(c, layer): // an ancestor's change has done it
		sv.expect(current, c, layer, now)
	case c.header == "" && has && shapeOf(now) == shapeOf(shown) && (shapeOf(now) == listType || shapeOf(now) == mapType):
		if ed.compiled != nil {
			_, shown, _ = sv.beneath(current, c, layer) // the formula has had it
		}
		err = sv.change(name, c.path, declared, cells.spell.shown(shown, declared), cells.spell.shown(now, declared))
	case ed.Text != nil && c.header == "" && has && text != "" && text != "null" && (shapeOf(shown) == listType || shapeOf(shown) == mapType && (declared == nil || declared.Format != schema.Text)):
		return errors.New("several records make this value: give it as JSON, or as a cell")
	default:
		err = sv.put(name, c, text)
	}
	if u, isTag := c.tagOf(sv.tx.Base(), it); err == nil && isTag && ed.Cell != nil {
		return dropForeign(sv, it, layer, u)
	}
	return err
}

// applyToTags is [job.apply] for tags that layers, relative changes, several parents or an edited ancestor have a say in.
func (j job) applyToTags(sv *saver, sub *subject, cells cellReader) error {
	ed, it := j.edit, j.item
	if ed.retags() {
		added, addErr := source.ReadTags(ed.Add, "")
		removed, removeErr := source.ReadTags(ed.Remove, "")
		if err := errors.Join(addErr, removeErr); err != nil {
			return err
		}
		return sv.retag(it.Name(), added, removed)
	}
	var text, separator string
	var err error
	if ed.Cell == nil {
		text, err = ed.textFor(sv, it, sub)
	} else if text = *ed.Cell; strings.Contains(text, cells.separator(it)) {
		separator = cells.separator(it)
	}
	if text = strings.TrimSpace(text); err != nil {
		return err
	} else if text == "" {
		return sv.put(it.Name(), ed.column, "")
	}
	tags, err := source.ReadTags(text, separator)
	if err != nil {
		return err
	}
	has := it.Tags()
	if j.shifted {
		def, _ := sv.get(it.Name())
		result, _ := commit.Of(sv.tx).Try(def) // it has been put, so it can be encoded
		has = result.Tags
	}
	// A tag that the item did not have may stay, if an ancestor has gained it: no child can refuse one.
	return sv.retag(it.Name(), without(tags, has), without(it.Tags(), tags))
}

// textFor returns what an edit other than a cell assigns to an item, or errAsItIs. A formula reads the item as it was before the save.
func (ed *edit) textFor(sv *saver, it *itemreg.Item, sub *subject) (string, error) {
	switch {
	case ed.Text != nil:
		return *ed.Text, nil
	case ed.retags():
		return retag(sv.tx, it, ed.Add, ed.Remove)
	}
	inputs := formula.Of(it)
	if layer := sv.layerFor(sub, ed.column, false); sub.liesUnder(layer) {
		// What later layers have made of the inputs must not be saved beneath them.
		stage, err := sv.stage(sub, layer)
		if err != nil {
			return "", err
		}
		inputs.Kind, inputs.Tags, inputs.Fields = stage.Kind, stage.Tags, stage.Fields
	}
	v, err := ed.compiled.Eval(inputs)
	if v == nil { // also if the item lacks an input
		return "", cmp.Or(err, errAsItIs)
	}
	return value.JSON(v), nil
}

// summarize returns the history's message for edits.
func summarize(edits []*edit) string {
	var paths, names []string
	for _, ed := range edits {
		paths, names = append(paths, ed.Path), append(names, ed.Items...)
	}
	slices.Sort(paths)
	slices.Sort(names)
	paths, names = slices.Compact(paths), slices.Compact(names)
	what, of := strings.Join(paths, ", "), fmt.Sprintf("%d items", len(names))
	if len(paths) > 3 {
		what = fmt.Sprintf("%d fields", len(paths))
	}
	if len(names) == 1 {
		of = names[0]
	}
	return fmt.Sprintf("set %s of %s", what, of)
}
