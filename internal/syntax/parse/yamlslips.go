package parse

import (
	"regexp"
	"strings"
	"sync"
)

var (
	anchorName = regexp.MustCompile(`^[\s:-]*&(\S+)`)
	aliasName  = regexp.MustCompile(`[\s\[{,]\*([^\s,\]}]+)`)
	numberSign = regexp.MustCompile(`^ +(#\d+)\b`)
)

// YAMLSlips returns the first few places at which YAML took for syntax what was probably
// meant as text, as in "&2Jade Sword" and "Potion #2". The documents are those of the text.
func YAMLSlips(file, text string, docs []Node, most int) Problems {
	s := slipFinder{file: file, text: text, most: most}
	s.aliases = sync.OnceValue(func() map[string]bool {
		used := map[string]bool{}
		for _, m := range aliasName.FindAllStringSubmatch(text, -1) {
			used[strings.TrimSuffix(m[1], ":")] = true
		}
		return used
	})
	s.visit(docs)
	return s.found
}

type slipFinder struct {
	file, text string
	most       int
	aliases    func() map[string]bool
	found      Problems
}

func (s *slipFinder) visit(nodes []Node) {
	for i := range nodes {
		n := &nodes[i]
		if len(s.found) >= s.most || n.Head > n.KeyEnd || n.KeyEnd > n.Mark || n.Start > n.End {
			continue
		}
		s.checkAnchor(n, s.text[n.Head:n.KeyEnd])
		if !n.IsScalar() {
			s.visit(n.Written())
			continue
		}
		before, after := s.text[n.KeyEnd:n.Mark], s.text[n.End:]
		s.checkAnchor(n, before)
		if strings.HasSuffix(before, " !") {
			s.warnf(n, "YAML takes the ! for a tag, and leaves it out of the text: put quotes around it all")
		}
		if n.Kind == String && strings.HasPrefix(after, " ") && s.text[n.Start:n.End] == n.Text {
			if m := numberSign.FindStringSubmatch(after); m != nil {
				s.warnf(n, "YAML takes %s for a comment, which leaves %s: put quotes around the text, or a space after the #", m[1], Quote(n.Text))
			}
		}
	}
}

// checkAnchor looks at a key, or at what stands before a scalar. An anchor on a list or map can hide no text.
func (s *slipFinder) checkAnchor(n *Node, text string) {
	if !strings.Contains(text, "&") {
		return
	}
	if m := anchorName.FindStringSubmatch(text); m != nil && !s.aliases()[m[1]] {
		s.warnf(n, "YAML takes %s for an anchor, which nothing uses, and leaves it out of the text: put quotes around it all, or remove the anchor", Quote("&"+m[1]))
	}
}

func (s *slipFinder) warnf(n *Node, format string, args ...any) {
	s.found = append(s.found, Errorf(Place{File: s.file, Line: int(n.Line)}, format, args...))
}
