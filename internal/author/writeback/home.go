package writeback

import (
	"fmt"
	"path/filepath"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/author/source"
)

// A Copy says where the master copy of a snapshot is. It reads no file.
type Copy struct{ origin *project.Origin }

// Of returns the master copy of a snapshot of the registry at the path db.
func Of(s *itemreg.Snapshot, db string) Copy {
	origin, _ := project.Built(s, db)
	return Copy{origin}
}

// Built reports whether source files are the master copy.
func (c Copy) Built() bool { return c.origin != nil }

// Project returns the path of the project file, or "" if the registry is not built.
func (c Copy) Project() string {
	if c.origin == nil {
		return ""
	}
	return c.origin.Project()
}

// A Home is where an item is written.
type Home struct {
	Place source.Place
	Layer string // that added or replaced the item, or ""
	Known bool   // it has a place in a source file
	// ReadOnly says why the item cannot be changed, or is "" if it can.
	ReadOnly string
}

// Layers returns the names of the layers that are on, in the order in which they apply.
func (c Copy) Layers() []string { return c.origin.On() }

// Home returns where the record that defines an item or a template stood at the last build.
func (c Copy) Home(it *itemreg.Item) Home {
	var h Home
	if c.origin != nil {
		h.Place, h.Known = c.origin.Where(it)
		h.Layer = c.origin.LayerOf(it)
	}
	return h.judged()
}

// judged returns the home with the reason why its file is not written, if there is one.
func (h Home) judged() Home {
	if format, _ := source.ParseFormat(filepath.Ext(h.Place.File)); format.ReadOnly() && h.Place.Sheet == "" {
		h.ReadOnly = fmt.Sprintf("It is in %s: edit it at %s.", fileOf(format), h.Place)
	}
	return h
}

// fileOf says what a file of a read-only format is called.
func fileOf(format source.Format) string {
	return map[source.Format]string{source.TOML: "a TOML file", source.XML: "an XML file"}[format]
}

// readOnly returns the barrier at a place in an input of a read-only format.
func readOnly(in *source.Input, at source.Place) barrier {
	return barrier{at: at, why: fmt.Errorf("this is in %s, which itemreg never writes: change it there, then run 'itemreg build'", fileOf(in.Format))}
}
