package source

import (
	"github.com/itemreg/itemreg/internal/commit"
	"github.com/itemreg/itemreg/internal/record"
)

// said returns the record's own statement, and then those of the layers that an export has written into it.
func (r *Record) said() []record.Statement {
	list := record.Statements(r.stated)
	if list == nil {
		list = make([]record.Statement, 1)
	}
	own := &list[0]
	own.Layer, own.Kind, own.Tags, own.Labels, own.Fields = r.Layer(), r.Kind, r.tags, r.labels, r.fields
	if r.Parent != "" {
		own.Parents = append([]string{r.Parent}, own.Parents...)
	}
	return list
}

// state gives the record the parts that few records have: the parents after its
// first, encoded relative changes, and an export's layers.
func (r *Record) state(moreParents []string, relative string, skipUnfit bool, layers []record.Statement) {
	if r.stated, r.sum = "", 0; len(moreParents)+len(relative)+len(layers) > 0 {
		own := record.Statement{Parents: moreParents, Relative: relative, SkipUnfit: skipUnfit && relative != ""}
		r.stated = record.EncodeStatements(append([]record.Statement{own}, layers...))
	}
}

// Parents returns the parents that the record names, of which an earlier one wins.
func (r *Record) Parents() []string {
	if r.Parent == "" {
		return nil
	} else if r.stated == "" {
		return []string{r.Parent}
	}
	return r.said()[0].Parents
}

// SetParents replaces the record's parents.
func (r *Record) SetParents(names []string) {
	said := r.said()
	if r.Parent = ""; len(names) > 0 {
		r.Parent, names = names[0], names[1:]
	}
	r.state(names, said[0].Relative, said[0].SkipUnfit, said[1:])
}

// Relative returns the record's relative changes in new maps, by operation, or nil.
func (r *Record) Relative() map[string]map[string]any {
	if r.stated == "" {
		return nil
	}
	return commit.DecodeRelative(r.said()[0].Relative)
}

// SetRelative replaces the record's relative changes.
func (r *Record) SetRelative(changes map[string]map[string]any) error {
	said := r.said()
	encoded, err := commit.EncodeRelative(changes)
	if err == nil {
		r.state(said[0].Parents[min(1, len(said[0].Parents)):], encoded, said[0].SkipUnfit, said[1:])
	}
	return err
}

// SkipsUnfit reports whether the record has relative changes, and passes over those that do not fit.
func (r *Record) SkipsUnfit() bool { return r.stated != "" && r.said()[0].SkipUnfit }

// HasOwnLayers reports whether an export has written layers into the record.
func (r *Record) HasOwnLayers() bool { return r.stated != "" && len(r.said()) > 1 }
