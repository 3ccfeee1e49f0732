package parse

import (
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// pieceSize is how much of a long list the YAML library gets at a time. Its
// nodes take some thirty times the bytes of their text.
const pieceSize = 64 << 10

// yamlInPieces reads the usual large file, a document that ends with one long
// block list, a piece of the list at a time and on all cores. It reports false
// for any other file and on any error, and the file must then be read whole.
//
// A cut is made only before a dash at the list's own indentation. If that line
// is really inside quotes or brackets, or an alias reaches across the cut, some
// piece fails to parse, so a wrong cut never gives a wrong result.
func yamlInPieces(file, text string, size int) (Node, bool) {
	if len(text) < 2*size {
		return Node{}, false
	}
	cuts := listCuts(text, size)
	if len(cuts) < 3 {
		return Node{}, false
	}
	share := func(from, to int) int64 { return MaxSize * int64(to-from) / int64(len(text)) } // of the limit on the file
	// The first piece carries what comes before the list, and so shows where the list belongs.
	docs, err := yamlWhole(file, text[:cuts[1].offset], listCut{}, share(0, cuts[1].offset))
	if err != nil || len(docs) != 1 {
		return Node{}, false
	}
	list := &docs[0]
	around := []*Node{list}
	for list.Kind == Map && list.form == direct && len(list.items) > 0 {
		list = &list.items[len(list.items)-1]
		around = append(around, list)
	}
	if list.Kind != List || len(list.items) != cuts[1].entries || int(list.items[0].Line) <= cuts[0].lines {
		return Node{}, false
	}
	pieces := make([][]Node, len(cuts)-1)
	var next atomic.Int64
	var failed atomic.Bool
	var wg sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(pieces)) {
		wg.Go(func() {
			for i := int(next.Add(1)); i < len(pieces) && !failed.Load(); i = int(next.Add(1)) {
				from, to := cuts[i], cuts[i+1]
				piece, err := yamlWhole(file, text[from.offset:to.offset], from, share(from.offset, to.offset))
				if err != nil || len(piece) != 1 || piece[0].Kind != List || len(piece[0].items) != to.entries-from.entries {
					failed.Store(true)
					return
				}
				pieces[i] = piece[0].items
			}
		})
	}
	wg.Wait()
	if failed.Load() {
		return Node{}, false
	}
	items := append(make([]Node, 0, cuts[len(cuts)-1].entries), list.items...)
	for _, piece := range pieces {
		items = append(items, piece...)
	}
	list.items = items
	for _, n := range around {
		n.End = items[len(items)-1].End
	}
	return docs[0], true
}

// A listCut is a point in the text, with the lines and list entries before it.
type listCut struct{ offset, lines, entries int }

// listCuts returns the start of the list that runs to the end of the text, the
// points at which to cut it, and its end.
func listCuts(text string, size int) []listCut {
	// These end lines for the library too, and directives hold for a whole document.
	for _, odd := range []string{"\u0085", "\u2028", "\u2029", "%TAG"} {
		if strings.Contains(text, odd) {
			return nil
		}
	}
	var cuts []listCut
	var here listCut
	listIndent := -1
	for rest := text; rest != ""; here.lines++ {
		here.offset = len(text) - len(rest)
		var line string
		line, rest = cutLine(rest)
		body := strings.TrimLeft(line, " ")
		indent := len(line) - len(body)
		switch {
		case body == "" || body[0] == '#' || listIndent >= 0 && indent > listIndent:
		case body != "-" && !strings.HasPrefix(body, "- "):
			cuts, listIndent = nil, -1
		case indent != listIndent:
			listIndent, here.entries = indent, 0
			cuts = []listCut{here}
			here.entries++
		default:
			if here.offset-cuts[len(cuts)-1].offset >= size {
				cuts = append(cuts, here)
			}
			here.entries++
		}
	}
	here.offset = len(text)
	return append(cuts, here)
}
