package commit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/itemreg/itemreg/internal/record"
	"github.com/itemreg/itemreg/internal/value"
)

// An Encoded is a definition in the form in which a record stores it.
type Encoded struct {
	Flags                record.Flags // Template or Retired
	Name, Kind, Parent   string
	Tags, Labels, Fields string // the first two are empty if there are none
	// Statements is set if the item has layers, relative changes or several parents. Tags
	// and Fields then say nothing, and Kind, Parent and Labels are those that come of it.
	Statements string
}

// Stated returns the definition that statements make, of which the item's own is the first.
func Stated(name string, template bool, list []record.Statement) Encoded {
	own := &list[0]
	e := Encoded{Name: name, Tags: own.Tags, Fields: own.Fields}
	if template {
		e.Flags = record.Template
	}
	if len(list) > 1 || len(own.Parents) > 1 || own.Relative != "" {
		e.Tags, e.Fields, e.Statements = "", record.NoFields, record.EncodeStatements(list)
	}
	if parents := record.Parents(list); len(parents) > 0 {
		e.Parent = parents[0]
	}
	for _, s := range list {
		if e.Kind = cmp.Or(s.Kind, e.Kind); e.Labels == "" || s.Labels == "" {
			e.Labels += s.Labels
			continue
		}
		labels := record.Labels(e.Labels)
		maps.Copy(labels, record.Labels(s.Labels))
		if merged, err := value.Encode(labels); err == nil { // or the statements are too large as well
			e.Labels = merged
		}
	}
	return e
}

// statements is the reverse of [Stated].
func (e *Encoded) statements() []record.Statement {
	if e.Statements != "" {
		return record.Statements(e.Statements)
	}
	return []record.Statement{{Kind: e.Kind, Parents: e.parents(), Tags: e.Tags, Labels: e.Labels, Fields: e.Fields}}
}

// parents returns the names of the parents, of which an earlier one wins.
func (e *Encoded) parents() []string {
	if e.Parent == "" {
		return nil
	} else if e.Statements == "" {
		return []string{e.Parent}
	}
	return record.Parents(record.Statements(e.Statements))
}

// field returns the last plain value that the item or one of its layers gives a field.
func (e *Encoded) field(name string) (encoded string, present bool) {
	if e.Statements == "" {
		return encodedField(e.Fields, name)
	}
	for _, s := range slices.Backward(e.statements()) {
		if encoded, present = encodedField(s.Fields, name); present {
			break
		}
	}
	return encoded, present
}

// size returns the bytes of all but the name and the parent.
func (e *Encoded) size() int {
	return len(e.Kind) + len(e.Tags) + len(e.Labels) + len(e.Fields) + len(e.Statements)
}

// A draft is a definition, encoded, with the old names that lead to it.
type draft struct {
	Encoded
	redirects []record.Name
}

func (d *draft) isItem() bool { return d != nil && d.Flags&record.Hidden == 0 }

func (d *draft) isLive() bool { return d != nil && d.Flags&record.Retired == 0 }

func sameDraft(a, b *draft) bool {
	return a == b || a != nil && b != nil && a.Encoded == b.Encoded && slices.Equal(a.redirects, b.redirects)
}

// restated returns d after change has been given each of its statements, or d itself if that changes nothing.
func (d *draft) restated(change func(*record.Statement)) *draft {
	list := d.statements()
	for i := range list {
		change(&list[i])
	}
	if e := Stated(d.Name, d.Flags&record.Template != 0, list); e != d.Encoded && d.isLive() {
		return &draft{e, d.redirects}
	}
	return d
}

// withParents returns d with each name of a parent replaced, in its layers too.
func (d *draft) withParents(rename func(string) string) *draft {
	if d.Parent == "" {
		return d
	}
	return d.restated(func(s *record.Statement) {
		for i, name := range s.Parents {
			s.Parents[i] = rename(name)
		}
	})
}

// draftOf returns what the item of a record itself says, or nil for no record.
func draftOf(rec record.Record) *draft {
	if rec == "" {
		return nil
	}
	p := rec.Parts()
	own := p.Said()
	return &draft{Encoded{p.Flags & record.Hidden, p.Name, own.Kind, p.Parent.Text, own.Tags, p.Labels, own.Fields, own.Statements}, p.Redirects}
}
