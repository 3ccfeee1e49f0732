package patch

import "strings"

// settle makes the splices for the members that a list or map gains and loses.
func (n *Node) settle() {
	var kept []*Node
	anchor := map[*Node]*Node{} // the nearest member that stays, at or before each
	for _, m := range n.Members {
		if !m.removed {
			kept = append(kept, m)
		}
		if len(kept) > 0 {
			anchor[m] = kept[len(kept)-1]
		}
	}
	following := map[*Node][]addition{}
	for _, a := range n.added {
		following[anchor[a.after]] = append(following[anchor[a.after]], a)
	}
	switch {
	case len(kept) == 0 && n.Parent != nil:
		n.replace(nil, n.fresh())
	case n.flow && !n.lined:
		n.settleInline(kept, following)
	default:
		n.settleLines(kept, following)
	}
}

// fresh returns the value of a list or map that has only its new members.
func (n *Node) fresh() any {
	elements, members := []any{}, map[string]any{}
	for _, a := range n.added {
		elements, members[a.key] = append(elements, a.value), a.value
	}
	if n.kind == list {
		return elements
	}
	return members
}

// inLines reports whether each member in brackets has lines of its own.
func (n *Node) inLines() bool {
	end := n.start
	for _, m := range n.Members {
		if !strings.ContainsAny(n.doc.text[max(end, 0):m.head], "\r\n") {
			return false
		}
		end = max(m.end, m.comma)
	}
	return len(n.Members) > 0 && strings.ContainsAny(n.doc.text[end:n.end], "\r\n")
}

func (n *Node) settleInline(kept []*Node, following map[*Node][]addition) {
	d, last := n.doc, kept[len(kept)-1]
	between := d.look.comma
	if len(n.Members) > 1 {
		if text := d.text[n.Members[0].end:n.Members[1].head]; strings.TrimSpace(text) == "," {
			between = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
		}
	}
	write := func(a addition, beside *Node) string {
		return n.keyOf(a, beside) + d.inBrackets(a.value, a.like, d.indentAt(beside.head), !beside.lined)
	}
	for _, a := range following[nil] {
		d.splice(kept[0].head, kept[0].head, write(a, kept[0])+between)
	}
	for i, m := range n.Members {
		switch {
		case m.removed && m.head < last.head:
			d.splice(m.head, n.Members[i+1].head, "")
		case m.removed:
			d.splice(n.Members[i-1].end, m.end, "")
		}
		for _, a := range following[m] {
			d.splice(m.end, m.end, between+write(a, m))
		}
	}
}

// keyOf returns what stands before the value of a new member in brackets.
func (n *Node) keyOf(a addition, beside *Node) string {
	if n.kind == list {
		return ""
	}
	return n.doc.key(a.key, beside, true) + n.doc.look.colon
}

func (n *Node) settleLines(kept []*Node, following map[*Node][]addition) {
	d := n.doc
	for _, m := range n.Members {
		if m.removed {
			m.removeLines(kept)
		}
	}
	if len(kept) == 0 { // of the file's values
		for _, a := range following[nil] {
			d.splice(len(d.text), len(d.text), n.lines(a, nil)+"\n")
		}
		return
	}
	last := kept[len(kept)-1]
	trailing := n.Members[len(n.Members)-1].comma > 0
	comma := func(isLast bool) string {
		if n.flow && (trailing || !isLast) {
			return ","
		}
		return ""
	}
	for _, a := range following[nil] {
		d.splice(kept[0].head, kept[0].head, n.lines(a, kept[0])+comma(false)+n.lineBreak(kept[0]))
	}
	for _, m := range kept {
		added := following[m]
		if want := comma(m == last && len(added) == 0); want == "" && m.comma > 0 {
			d.splice(m.comma, m.comma+1, "")
		} else if want != "" && m.comma == 0 {
			d.splice(m.end, m.end, want)
		}
		for i, a := range added {
			end := lineEnd(d.text, max(m.end, m.comma))
			d.splice(end, end, n.lineBreak(m)+n.lines(a, m)+comma(m == last && i == len(added)-1))
		}
	}
}

// lineBreak returns what stands between a member and a new one beside it.
func (n *Node) lineBreak(beside *Node) string {
	d, text := n.doc, "\n"
	if n.Parent == nil && !d.json {
		return "\n---\n"
	}
	if spaced := n.Members[min(max(beside.Index(), 1), len(n.Members)-1)]; len(n.Members) > 1 && spaced.blankAbove() && len(spaced.Members) > 0 {
		text = "\n\n"
	}
	if n.flow {
		return text + d.indentAt(beside.head)
	}
	return text + strings.Repeat(" ", beside.column())
}

func (n *Node) blankAbove() bool {
	text := n.doc.text
	end := previousEnd(text, n.head)
	return lineStart(text, n.head) > 0 && isBlank(text[lineStart(text, end):end])
}

// lines returns the text of a new member that starts a line.
func (n *Node) lines(a addition, beside *Node) string {
	d := n.doc
	switch {
	case n.Parent == nil && d.json:
		return d.inBrackets(a.value, a.like, "", a.like == nil)
	case n.Parent == nil:
		return d.afterMark(a.value, a.like, -len("- "), true, true)[1:]
	case n.flow:
		return n.keyOf(a, beside) + d.inBrackets(a.value, a.like, d.indentAt(beside.head), false)
	case n.kind == list:
		return "-" + d.afterMark(a.value, a.like, beside.column(), true, true)
	}
	return d.key(a.key, beside, false) + ":" + d.afterMark(a.value, a.like, beside.column(), false, true)
}

// removeLines removes a member's lines, with the comments that end them.
func (n *Node) removeLines(kept []*Node) {
	d, all := n.doc, n.Parent.Members
	end := lineEnd(d.text, max(n.end, n.comma))
	// The first member may share its line with a dash, and the next then moves up.
	if first := all[0]; !n.Parent.flow && len(kept) > 0 && n.head < kept[0].head && !isBlank(d.text[d.lineStart(first.head):first.head]) {
		next := all[n.Index()+1]
		if gap := d.text[end:next.head]; strings.TrimSpace(gap) == "" {
			end = next.head
		}
		d.splice(n.head, end, "")
		return
	}
	start := previousEnd(d.text, n.head)
	below := nextLine(d.text, end)
	switch isLast := n == all[len(all)-1]; {
	case n.blankAbove() && len(all) > 1 && (isLast || isBlank(d.text[below:lineEnd(d.text, below)])):
		start = previousEnd(d.text, start)
	case !isLast && all[1].blankAbove() && (len(kept) == 0 || n.head < kept[0].head) && isBlank(d.text[below:lineEnd(d.text, below)]):
		end = lineEnd(d.text, below)
	}
	d.splice(start, end, "")
}
