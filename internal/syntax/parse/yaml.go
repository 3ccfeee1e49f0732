package parse

import (
	"cmp"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// YAML returns the documents in text that are not empty.
//
// Scalars follow the core schema of YAML 1.2, so no, on and dates are text. So
// is a number with a leading zero, which is never octal. Aliases and merge keys
// are expanded, within [MaxAliasGrowth]. A repeated key is an error.
func YAML(file, text string) ([]Node, error) {
	if doc, ok := yamlInPieces(file, text, pieceSize); ok {
		return []Node{doc}, nil
	}
	return yamlWhole(file, text, listCut{}, MaxSize)
}

// yamlWhole reads text, which starts at a point in its file, and may expand to so many bytes.
func yamlWhole(file, text string, from listCut, most int64) ([]Node, error) {
	r := yamlReader{
		file:        file,
		linesBefore: from.lines,
		at:          yamlCursor{text: text, base: from.offset},
		budget:      min(MaxAliasGrowth*int64(len(text)), most),
		anchors:     map[*yaml.Node]*anchored{},
		shared:      map[string]string{},
	}
	plain, names := withASCIIAnchors(as11(text))
	loader, err := yaml.NewLoader(strings.NewReader(plain))
	if err != nil {
		return nil, err
	}
	var docs []Node
	for !r.stopped {
		var doc yaml.Node
		if err := loader.Load(&doc); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			p := yamlProblem(file, text, err)
			p.Message = names.restore(p.Message)
			return nil, append(r.problems, p)
		}
		names.restoreAll(&doc)
		for _, root := range doc.Content {
			r.at.document()
			head := r.at.offset()
			if n := r.node(root, 0); n.Kind != Null {
				n.Head, n.KeyEnd = head, head
				docs = append(docs, n)
			}
		}
	}
	return docs, r.problems.Err()
}

// markedText matches a line whose value starts with a sign of YAML's, and goes on as that sign does not allow.
var markedText = regexp.MustCompile(`^\s*(?:- |[^\s:#][^:#]*: )+ *(?:([*&@%` + "`" + `])|(\[)[^\]]*\] *[^\s#]|(\{)[^}]*\} *[^\s#]|([|>]) *\pL)`)

func yamlProblem(file, text string, err error) Problem {
	le, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return Errorf(Place{File: file}, "is not valid YAML: %v", err)
	}
	if strings.HasPrefix(le.Message, "exceeded max depth") { // the library's own limit is far past ours
		return tooDeep(file, le.Mark.Line)
	}
	p := Errorf(Place{File: file, Line: le.Mark.Line}, "not valid YAML: %s", le.Message)
	if le.ContextMsg != "" && le.ContextMark.Line > 0 && le.ContextMark.Line != p.Line {
		p.Message += Errorf(p.Place, " (%s that starts on line %d)", le.ContextMsg, le.ContextMark.Line).Message
	}
	var before, line string
	for range p.Line {
		before = line
		line, text = cutLine(text)
	}
	switch {
	case strings.HasPrefix(strings.TrimLeft(line, " "), "\t"):
		p.Message += ": indent with spaces, not tabs"
	case strings.Contains(before+line, "\u00a0"):
		p.Message += ": this line or the one before has a no-break space (U+00A0), which YAML does not count as a space"
	case markedText.MatchString(line):
		p.Message += Errorf(p.Place, ": if this is text, put quotes around it, since YAML gives a meaning to the %s at its start", cmp.Or(markedText.FindStringSubmatch(line)[1:]...)).Message
	case strings.Count(line, ": ") > 1:
		p.Message += ": put quotes around text that holds a colon"
	}
	return p
}

type yamlReader struct {
	file        string
	linesBefore int
	at          yamlCursor
	budget      int64 // for size
	size        int64 // bytes so far, with aliases expanded
	deepest     int
	stopped     bool
	anchors     map[*yaml.Node]*anchored
	shared      map[string]string // one copy of each key
	keys        keySet
	problems    Problems
}

// An anchored value is converted once, and its aliases share it.
type anchored struct {
	node   Node
	size   int64
	height int
	done   bool
}

func (r *yamlReader) line(y *yaml.Node) int { return y.Line + r.linesBefore }

func (r *yamlReader) errorf(y *yaml.Node, format string, args ...any) {
	if !r.stopped {
		r.problems = append(r.problems, Errorf(Place{File: r.file, Line: r.line(y)}, format, args...))
	}
}

// grow accounts for a value, and reports whether the limits still hold.
func (r *yamlReader) grow(y *yaml.Node, size int64, depth int) bool {
	r.size += size
	r.deepest = max(r.deepest, depth)
	switch {
	case r.size > r.budget:
		r.errorf(y, "aliases expand the file past the limit of %d times its size, or 1 GiB", MaxAliasGrowth)
		r.stopped = true
	case depth > MaxDepth:
		r.errorf(y, "%s", tooDeep(r.file, 0).Message)
		r.stopped = true
	}
	return !r.stopped
}

func (r *yamlReader) node(y *yaml.Node, depth int) Node {
	if y.Kind == yaml.AliasNode {
		a := r.anchors[y.Alias]
		if a == nil || !a.done {
			r.errorf(y, "the alias *%s lies inside the value that it stands for", y.Value)
			return Node{Kind: Null}
		}
		if !r.grow(y, a.size, depth+a.height) {
			return Node{Kind: Null}
		}
		n := a.node
		n.Line, n.form, n.items = int32(r.line(y)), alias, n.Items()
		n.Span = Span{Mark: r.at.offset(), Start: r.at.next()}
		r.at.take("*" + y.Value)
		n.End = r.at.offset()
		return n
	}
	if y.Anchor == "" {
		return r.unanchored(y, depth)
	}
	a, size, deepest := &anchored{}, r.size, r.deepest
	r.anchors[y], r.deepest = a, depth
	a.node = r.unanchored(y, depth)
	a.size, a.height, a.done = r.size-size, r.deepest-depth, true
	r.deepest = max(r.deepest, deepest)
	return a.node
}

func (r *yamlReader) unanchored(y *yaml.Node, depth int) Node {
	n := Node{Kind: Null, Line: int32(r.line(y))}
	if !r.grow(y, int64(len(y.Value))+1, depth) {
		return n
	}
	r.at.properties(y)
	n.Mark = r.at.offset()
	switch y.Kind {
	case yaml.SequenceNode:
		r.elements(&n, y, depth+1)
	case yaml.MappingNode:
		r.members(&n, y, depth+1)
	default:
		n.Start = r.at.scalar(y)
		n.Kind, n.Text = String, y.Value
		if y.Style&^yaml.TaggedStyle == 0 {
			n.Kind = YAMLKind(y.Value)
		}
	}
	if n.End = r.at.offset(); y.Style&yaml.TaggedStyle != 0 {
		r.applyTag(y, &n)
	}
	return n
}

func (r *yamlReader) applyTag(y *yaml.Node, n *Node) {
	written := YAMLKind(n.Text)
	switch tag := y.Tag; {
	case tag == "!!seq" && n.Kind == List, tag == "!!map" && n.Kind == Map:
	case (tag == "!!str" || tag == "!!timestamp") && n.IsScalar():
		n.Kind = String
	case tag == "!!null" && written == Null, tag == "!!bool" && written == Bool, tag == "!!int" && written == Number:
		n.Kind = written
	case tag == "!!float" && written == Number:
		if n.Kind = Number; !strings.ContainsAny(n.Text, ".eExo") {
			n.Text += ".0"
		}
	default:
		r.errorf(y, "the YAML tag %s cannot be used here: remove it, or put quotes around text that starts with !", Quote(tag))
	}
}

func (r *yamlReader) elements(list *Node, y *yaml.Node, depth int) {
	list.Kind, list.Start, list.items = List, r.at.next(), make([]Node, len(y.Content))
	flow := y.Style&yaml.FlowStyle != 0 && r.at.take("[")
	for i, item := range y.Content {
		head := r.at.next()
		if !flow {
			r.at.take("-")
		}
		n := r.node(item, depth)
		if n.Head, n.KeyEnd = head, head; flow {
			n.Comma = r.at.comma()
		}
		list.items[i] = n
	}
	if flow {
		r.at.take("]")
	}
}

func (r *yamlReader) members(m *Node, y *yaml.Node, depth int) {
	m.Kind, m.Start, m.items = Map, r.at.next(), make([]Node, 0, len(y.Content)/2)
	flow := y.Style&yaml.FlowStyle != 0 && r.at.take("{") // a single pair in a list has no braces
	var merged, mergeKeys []Node
	scope := r.keys.open()
	defer r.keys.close(&scope)
	for pair := range slices.Chunk(y.Content, 2) {
		if !r.at.takeAlone("?") && !strings.HasPrefix(pair[0].Value, "?") {
			r.at.take("?")
		}
		head, key := r.at.next(), r.node(pair[0], depth)
		r.at.take(":")
		n := r.node(pair[1], depth)
		if n.Key, n.Line, n.Head, n.KeyEnd = r.share(key.Text), key.Line, head, key.End; flow {
			n.Comma = r.at.comma()
		}
		if !key.IsScalar() {
			r.errorf(pair[0], "a key must be text, not %s", key.Describe())
		} else if key.Text == "<<" && pair[0].Style == 0 {
			merged, mergeKeys = r.appendMerged(merged, pair[0], n), append(mergeKeys, n)
		} else if first := r.keys.add(&scope, n.Key, int(n.Line)); first > 0 && !r.stopped {
			r.problems = append(r.problems, repeatedKey(r.file, n.Key, int(n.Line), first))
		} else {
			m.items = append(m.items, n)
		}
	}
	if flow {
		r.at.take("}")
	}
	if mergeKeys == nil {
		return
	}
	written := slices.Concat(m.items, mergeKeys)
	slices.SortFunc(written, func(a, b Node) int { return int(a.Head - b.Head) })
	for _, n := range merged {
		if r.keys.add(&scope, n.Key, int(n.Line)) == 0 {
			m.items = append(m.items, n)
		}
	}
	m.form, m.items = merging, append(m.items, NewMap(written))
}

func (r *yamlReader) appendMerged(merged []Node, at *yaml.Node, from Node) []Node {
	maps := []Node{from}
	if from.Kind == List {
		maps = from.items
	}
	for _, m := range maps {
		if m.Kind != Map {
			r.errorf(at, "<< merges maps, not %s", m.Describe())
		}
		merged = append(merged, m.Items()...)
	}
	return merged
}

func (r *yamlReader) share(key string) string {
	if s, ok := r.shared[key]; ok {
		return s
	}
	if len(r.shared) < 1024 {
		r.shared[key] = key
	}
	return key
}
