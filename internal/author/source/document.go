package source

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/itemreg/itemreg/internal/diag/suggest"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/internal/value"
)

// nativeKeys are those of a native record. Its hash follows from its name, and is not read.
var nativeKeys = []string{"name", "kind", "parent", "template", "tags", "labels", "fields", "hash"}

// A document is the records of a JSON, YAML, TOML or XML file.
type document struct {
	in        *Input
	opts      *Options
	text      string
	records   []parse.Node
	keyed     bool // the records are the values of a map, and named by its keys
	header    *parse.Node
	choices   []string // the paths that may lead to records, if that is not clear
	sections  []string // see [Set.Sections]
	warnings  Problems
	excluded  map[int]bool  // by the setting "where"
	languages []xmlLanguage // see markLanguages
}

// load parses the text and finds the records. With an error there may still be some.
func (d *document) load() error {
	read := parse.JSON
	switch d.in.Format {
	case YAML:
		read = parse.YAML
	case TOML:
		read = parse.TOML
	case XML:
		read = parse.XML
	default:
	}
	roots, err := read(d.in.File, d.text)
	if err != nil {
		return err
	}
	if len(roots) == 0 {
		return parse.Errorf(d.in.Place(), "the file has nothing but comments")
	}
	if d.in.Format == YAML {
		d.warnings = parse.YAMLSlips(d.in.File, d.text, roots, warningsPerColumn)
	}
	if d.in.Format == XML && strings.Contains(d.text, parse.XMLLang) {
		d.markLanguages(&roots[0], "")
	}
	var problems Problems
	d.records, d.header = nil, nil
	if d.opts.At == "" && (len(roots) > 1 && d.in.Format != YAML || d.in.Format == JSONLines) && !slices.ContainsFunc(roots, isList) {
		d.records, roots = roots, nil
	}
	for i := range roots {
		if i == 0 && d.in.Format != XML && isRegistryHeader(&roots[0]) && d.opts.At == "" {
			problems = append(problems, parse.AsProblems(d.splitHeader(&roots[0]), d.in.Place())...)
			continue
		}
		problems = append(problems, parse.AsProblems(d.find(&roots[i]), d.in.Place())...)
	}
	if d.header == nil && len(d.records) > 0 && !d.keyed && isRegistryHeader(&d.records[0]) {
		first := d.records[0]
		d.header, d.records = &first, d.records[1:]
	}
	if d.in.Format == XML {
		problems = append(problems, d.settleElements()...)
	}
	if d.opts.Dialect == Unreal {
		for i := range d.records {
			d.records[i] = fromUnreal(&d.records[i])
		}
	}
	return problems.Err()
}

// withItems returns a list or map that stands where n does.
func withItems(n *parse.Node, kind parse.Kind, items []parse.Node) parse.Node {
	made := parse.NewList(items)
	made.Kind, made.Key, made.Line = kind, n.Key, n.Line
	if n.IsScalar() {
		made.Column = n.Column
	}
	return made
}

// isGap reports whether an element of a list of records is null, as in those whose positions are ids.
func isGap(n parse.Node) bool { return n.Kind == parse.Null && n.Text != "" }

// splitHeader takes an export's header that stands alone, or has the records under "items".
func (d *document) splitHeader(root *parse.Node) error {
	items := root.Items()
	header := parse.NewMap(slices.DeleteFunc(slices.Clone(items), func(n parse.Node) bool { return n.Key == "items" }))
	header.Line, d.header = root.Line, &header
	if records := child(items, "items"); records != nil {
		return d.collect(records, false)
	}
	return nil
}

func isList(n parse.Node) bool { return n.Kind == parse.List }

func (d *document) place(n *parse.Node) Place { return Place{File: d.in.File, Line: int(n.Line)} }

func (d *document) add(records []parse.Node) {
	if d.records == nil {
		d.records = records
	} else {
		d.records = append(d.records[:len(d.records):cap(d.records)], records...)
	}
}

// child returns the item with a key, or else with it in another letter case.
func child(items []parse.Node, key string) *parse.Node {
	var near *parse.Node
	for i := range items {
		if items[i].Key == key {
			return &items[i]
		}
		if near == nil && len(items[i].Key) == len(key) && strings.EqualFold(items[i].Key, key) {
			near = &items[i]
		}
	}
	return near
}

func keysOf(items []parse.Node) []string {
	keys := make([]string, len(items))
	for i := range items {
		keys[i] = items[i].Key
	}
	return keys
}

func (d *document) find(root *parse.Node) error {
	at := strings.NewReplacer("[]", "", "[*]", "").Replace(strings.TrimPrefix(d.opts.At, "$"))
	if at = strings.Trim(at, "./"); d.in.Format == XML {
		// The path may start with the root element or below it, and have slashes as XPath does.
		at, root = strings.ReplaceAll(at, "/", "."), &root.Items()[0]
		if first, rest, _ := strings.Cut(at, "."); strings.EqualFold(first, root.Key) && child(root.Items(), first) == nil {
			at = rest
		}
	}
	if at == "" {
		err := d.collect(root, d.opts.At == "")
		if d.in.At != "" || len(d.choices) > 0 {
			d.noteSections(root)
		}
		return err
	}
	path, err := value.ParsePath(at)
	if err != nil {
		return parse.Errorf(d.in.Place(), "%s: %v", d.opts.setting("at"), err)
	}
	d.in.At = d.opts.At
	return d.follow(root, path)
}

// A missingKey is the error of a path that names a key which a map lacks.
type missingKey struct{ error }

func (e missingKey) Unwrap() error { return e.error }

func (d *document) follow(n *parse.Node, path value.Path) error {
	if len(path) == 0 {
		return d.collect(n, false)
	}
	items := n.Items()
	switch step := path[0]; {
	case n.Kind == parse.Null && (d.in.Format == XML || isGap(*n)):
		return missingKey{parse.Errorf(d.place(n), "%s leads on to %s, but this is empty", d.opts.setting("at"), path)}
	case n.Kind == parse.List && step.Index >= 0 && step.Index < len(items):
		return d.follow(&items[step.Index], path[1:])
	case n.Kind == parse.List && step.Index < 0:
		// Some elements may lack the path, but not all.
		var missing error
		found := len(items) == 0
		for i := range items {
			err := d.follow(&items[i], path)
			if _, lacks := errors.AsType[missingKey](err); !lacks && err != nil {
				return err
			}
			missing, found = cmp.Or(missing, err), found || err == nil
		}
		if !found {
			if i := slices.IndexFunc(items, func(n parse.Node) bool { return nameOf(&n) == step.Key }); i >= 0 {
				return d.follow(&items[i], path[1:])
			}
			return missing
		}
		return nil
	case n.Kind == parse.Map && step.Index < 0:
		if next := child(items, step.Key); next != nil {
			return d.follow(next, path[1:])
		}
		p := parse.Errorf(d.place(n), "%s leads to %q, but the keys here are %s", d.opts.setting("at"), step.Key, listOf(keysOf(items)))
		p.Suggestion = suggest.Nearest(step.Key, keysOf(items))
		return missingKey{p}
	}
	return parse.Errorf(d.place(n), "%s leads on to %s, but this is %s", d.opts.setting("at"), path, n.Describe())
}

// collect takes the records from a list of them, a map of them, or a single
// one. If it may search, it also takes a map's only list of records.
func (d *document) collect(n *parse.Node, search bool) error {
	items := n.Items()
	switch {
	case d.in.Format == XML:
		return d.collectElements(n, search)
	case n.Kind == parse.Null:
		return nil
	case n.Kind == parse.List:
		d.add(items)
		return nil
	case n.Kind != parse.Map:
		return parse.Errorf(d.place(n), "expected a list of records, not %s", n.Describe())
	}
	// Text editors look for the file's JSON Schema under this key.
	if i := slices.IndexFunc(items, func(m parse.Node) bool { return m.Key == "$schema" && m.IsScalar() }); i >= 0 {
		items = slices.Delete(slices.Clone(items), i, i+1)
		rest := parse.NewMap(items)
		rest.Key, rest.Line = n.Key, n.Line
		n = &rest
	}
	if d.isSingle(items) {
		d.add([]parse.Node{*n})
		return nil
	}
	key := child(items, d.opts.keyAmong(keysOf(items)))
	single := key != nil && key.Key != "" && key.IsScalar()
	allMaps := !slices.ContainsFunc(items, func(item parse.Node) bool { return item.Kind != parse.Map })
	var lists []parse.Node
	if search {
		lists = d.listsOfRecords(items, single, allMaps)
	}
	sheets := sheetPaths(lists)
	if d.choices = append(d.choices, sheets...); len(sheets) == 0 && (!single || strings.EqualFold(key.Key, "name")) {
		d.choices = append(d.choices, groupPaths(lists, allMaps)...)
	}
	switch {
	case len(lists) == 1 && !single && (lists[0].Kind == parse.List || d.in.Format == TOML && isOnlyTable(items)):
		d.in.At, d.keyed, d.choices = value.JoinKey("", lists[0].Key), lists[0].Kind == parse.Map, sheets
		if d.add(lists[0].Items()); len(sheets) > 0 {
			d.warnings = append(d.warnings, parse.Errorf(d.place(&lists[0]), "each of these sheets was read as one item: give %s one of %s to read its lines", d.opts.setting("at"), listOf(sheets)))
		}
	case len(sheets) > 0:
		return parse.Errorf(d.place(n), "the records are in several sheets: give %s one of %s", d.opts.setting("at"), listOf(sheets))
	case len(lists) > 0:
		return parse.Errorf(d.place(n), `it is not clear where the records are: give %s one of %s, or "." for the document itself`,
			d.opts.setting("at"), listOf(keysOf(lists)))
	case allMaps && !d.opts.Keyless:
		d.keyed = true
		d.add(items)
	case (key == nil || key.Key == "") && !d.opts.Keyless && d.opts.Key == "" && !slices.ContainsFunc(items, func(m parse.Node) bool { return m.Kind != parse.Map && m.Kind != parse.Null }):
		empty := &items[slices.IndexFunc(items, func(m parse.Node) bool { return m.Kind == parse.Null })]
		return parse.Errorf(d.place(empty), "%q has no record: write {} after it for an item without fields", empty.Key)
	default:
		d.add([]parse.Node{*n})
	}
	return nil
}

// groupPaths returns the paths worth trying for the members of a map that may hold records. Maps of one
// record each are groups if there are several and those records differ in name, as fields would not.
func groupPaths(lists []parse.Node, allMaps bool) (paths []string) {
	names, plain := map[string]bool{}, false
	for _, list := range lists {
		paths = append(paths, value.JoinKey("", list.Key))
		names[list.Items()[0].Key] = true
		plain = plain || list.Kind == parse.List || len(list.Items()) > 1
	}
	switch {
	case plain || len(names) > 1:
		return paths
	case allMaps && len(lists) > 1:
		return []string{"."}
	}
	return nil
}

// noteSections notes the members of the document that hold more than a single value.
func (d *document) noteSections(root *parse.Node) {
	if root.Kind != parse.Map {
		return
	}
	for _, m := range root.Items() {
		if !m.IsScalar() && len(m.Items()) > 0 {
			d.sections = append(d.sections, value.JoinKey("", m.Key))
		}
	}
}

// isOnlyTable reports whether just one of the members is a map, as when all of a TOML file's tables are [item.NAME].
func isOnlyTable(members []parse.Node) bool {
	return len(slices.DeleteFunc(slices.Clone(members), func(m parse.Node) bool { return m.Kind != parse.Map })) == 1
}

// nameOf returns what a map has under "name", or "".
func nameOf(n *parse.Node) string {
	if name := child(n.Items(), "name"); name != nil && name.IsScalar() {
		return name.Text
	}
	return ""
}

// sheetPaths returns the paths to the rows of a document that is a database, as CastleDB's are:
// it has a list of sheets, each with its name, its columns and its rows.
func sheetPaths(lists []parse.Node) (paths []string) {
	for _, list := range lists {
		for _, sheet := range list.Items() {
			members := sheet.Items()
			rows := cmp.Or(child(members, "lines"), child(members, "rows"))
			if rows == nil || child(members, "columns") == nil || nameOf(&sheet) == "" || list.Kind != parse.List {
				break
			}
			if entries := rows.Items(); len(entries) > 0 && entries[0].Kind == parse.Map {
				paths = append(paths, value.JoinKey(value.JoinKey(value.JoinKey("", list.Key), nameOf(&sheet)), rows.Key))
			}
		}
	}
	return paths
}

// listsOfRecords returns the members of a map that may hold the records.
func (d *document) listsOfRecords(items []parse.Node, single, allMaps bool) (lists []parse.Node) {
	if allMaps && len(items) > 3 && (d.in.Format != TOML || slices.ContainsFunc(items, func(m parse.Node) bool { return len(d.listsOfRecords([]parse.Node{m}, single, true)) == 0 })) {
		return nil
	}
	for _, item := range items {
		inner := item.Items()
		for len(inner) > 0 && item.Kind == parse.List && isGap(inner[0]) {
			inner = inner[1:]
		}
		switch {
		case len(inner) == 0 || inner[0].Kind != parse.Map:
		case item.Kind == parse.List:
			if !single || d.opts.keyAmong(keysOf(inner[0].Items())) != "" {
				lists = append(lists, item)
			}
		case !single && !slices.ContainsFunc(inner, func(n parse.Node) bool { return n.Kind != parse.Map || d.opts.isNativeKey(n.Key) }):
			lists = append(lists, item)
		}
	}
	return lists
}

// locator gives the document once its records have been parsed again.
func (d *document) locator() func() locator {
	return sync.OnceValue(func() locator {
		in := *d.in // loading notes in it where the records are
		again := &document{in: &in, opts: d.opts, text: d.text}
		_ = again.load() // it loaded before
		return again
	})
}

func (d *document) field(r *Record, path value.Path) (Place, bool) {
	n := &d.records[r.index]
	switch {
	case path[0] == partStep:
		path = path[1:]
	case d.in.Native:
		path = append(value.Path{{Key: "fields", Index: -1}}, path...)
	default:
		path = slices.Concat(value.Path{{Key: d.in.KeyOf(path[0].Key, d.opts), Index: -1}}, path[1:])
	}
	return d.placeIn(n, path), true
}

func (d *document) operand(r *Record, op string, path value.Path) (at Place, ok bool) {
	items := d.records[r.index].Items()
	for i := range items {
		if d.in.roles.Changes[items[i].Key] != op {
			continue
		}
		at, ok = d.place(&items[i]), true
		for _, field := range items[i].Items() {
			if len(path) > 0 && (strings.EqualFold(field.Key, path[0].Key) || strings.EqualFold(fieldName(d.opts.NameOf(field.Key)), path[0].Key) || path[0].Key == "tags" && d.opts.IsTags(field.Key)) {
				return d.placeIn(&field, path[1:]), true
			}
		}
	}
	return at, ok
}

// placeIn returns the place of the value at a path inside n, or of the nearest thing around it.
func (d *document) placeIn(n *parse.Node, path value.Path) Place {
	for _, step := range path {
		var next *parse.Node
		if items := n.Items(); n.Kind == parse.Map {
			next = child(items, step.Key)
		} else if step.Index >= 0 && step.Index < len(items) {
			next = &items[step.Index]
		}
		if next == nil {
			break
		}
		n = next
	}
	return d.place(n)
}
