package source

import (
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// unrealValue reads a cell as Unreal's DataTables write a struct, (A=1,B="x"),
// or an array, (1,2). It reports false for any other text.
func unrealValue(cell *parse.Node) (parse.Node, bool) {
	if !strings.HasPrefix(cell.Text, "(") || !strings.HasSuffix(cell.Text, ")") {
		return parse.Node{}, false
	}
	p := unrealParser{rest: cell.Text, cell: *cell}
	n := p.value(0)
	return n, !p.failed && p.rest == ""
}

// unrealText returns the source text of NSLOCTEXT("space", "key", "text") or INVTEXT("text").
func unrealText(text string) string {
	p := unrealParser{rest: text}
	if s, ok := p.macro(0); ok && !p.failed && p.rest == "" {
		return s
	}
	return text
}

type unrealParser struct {
	rest   string
	cell   parse.Node
	failed bool
}

func (p *unrealParser) take(prefix string) (ok bool) {
	p.rest, ok = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), prefix)
	return ok
}

func (p *unrealParser) value(depth int) (n parse.Node) {
	if text, ok := p.macro(depth); ok {
		n = parse.Node{Kind: parse.String, Text: text}
	} else if p.take("(") {
		n = p.group(depth + 1)
	} else if p.take(`"`) {
		n = parse.Node{Kind: parse.String, Text: p.quoted()}
	} else {
		end := strings.IndexAny(p.rest, ",()")
		if end < 0 {
			end, p.failed = 0, true
		}
		n.Text, p.rest = strings.TrimSpace(p.rest[:end]), p.rest[end:]
	}
	n.Line, n.Column = p.cell.Line, p.cell.Column
	return n
}

func (p *unrealParser) macro(depth int) (string, bool) {
	if !p.take("NSLOCTEXT(") && !p.take("INVTEXT(") {
		return "", false
	}
	group := p.group(depth + 1)
	if args := group.Items(); len(args) > 0 && args[len(args)-1].Kind == parse.String {
		return args[len(args)-1].Text, true
	}
	p.failed = true
	return "", true
}

func (p *unrealParser) group(depth int) parse.Node {
	p.failed = p.failed || depth > parse.MaxDepth
	var items []parse.Node
	keyed := 0
	for !p.failed && !p.take(")") {
		key := ""
		if i := strings.IndexAny(p.rest, `=,()"'`); i > 0 && p.rest[i] == '=' {
			key, p.rest = strings.TrimSpace(p.rest[:i]), p.rest[i+1:]
			keyed++
		}
		item := p.value(depth)
		if item.Key = key; item.Kind != parse.Plain || item.Text != "" {
			items = append(items, item)
		} else if key != "" {
			keyed-- // an empty array is written as nothing
		}
		if !p.take(",") && !strings.HasPrefix(p.rest, ")") {
			p.failed = true
		}
	}
	if keyed > 0 {
		p.failed = p.failed || keyed != len(items)
		return parse.NewMap(items)
	}
	list := parse.NewList(items)
	list.Text = inCell
	return list
}

func (p *unrealParser) quoted() string {
	var b strings.Builder
	for i := 0; i < len(p.rest); i++ {
		c := p.rest[i]
		if c == '"' {
			p.rest = p.rest[i+1:]
			return b.String()
		}
		if c == '\\' && i+1 < len(p.rest) {
			if e := strings.IndexByte(`nrt"'\`, p.rest[i+1]); e >= 0 {
				c = "\n\r\t\"'\\"[e]
				i++
			}
		}
		b.WriteByte(c)
	}
	p.failed = true
	return ""
}
