package project

import (
	"path/filepath"
	"slices"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/strhash"
)

// A Need is a file that a project reads, or a folder in which it looks for some.
type Need struct {
	Path string // which may differ in letter case from what is there
	// Takes is nil for a file. For a folder it tells which files are read, down to Depth, or to any if that is negative.
	Takes func(file string) bool
	Depth int
}

// Needs returns what the project file at path and all its layers read, but for assets.
// The list is complete once the files on it are there, since a schema's file can lead to more.
func Needs(path string) []Need {
	p, _ := decodeFile(path) // its faults show when it is loaded
	if p == nil {
		return nil
	}
	needs := []Need{{Path: p.MigrationsDir(), Depth: 1, Takes: func(file string) bool { return !isScratch(filepath.Base(file)) }}}
	for _, file := range append([]string{MarksPath(path)}, p.schemaFiles...) {
		needs = append(needs, Need{Path: file})
	}
	all := *p
	for _, l := range p.Layers {
		all.Sources, all.joins = slices.Concat(all.Sources, l.Sources), slices.Concat(all.joins, l.joins)
	}
	for _, t := range all.tables() {
		for _, pat := range t.patterns {
			if needs = append(needs, Need{Path: resolve(p.Dir(), pat.text)}); len(pat.parts) > 0 {
				needs = append(needs, Need{Path: resolve(p.Dir(), pat.base), Depth: pat.depth(), Takes: func(file string) bool {
					return pat.matches(p.Dir(), file) && p.takes(t, file)
				}})
			}
		}
	}
	return needs
}

// FilesBelow lists what a pattern could match in a folder, down to a depth as in [Need].
func FilesBelow(folder string, depth int) []string { return (&walk{}).list(folder, depth, nil) }

// Hasher returns how the project file says that names are hashed, or else the default.
func (p *Project) Hasher() strhash.Hasher {
	if p.hasher == nil {
		return strhash.Hasher{}
	}
	return *p.hasher
}

// Variants builds a project in memory with one choice of layers after another.
// It writes nothing to the disk, and is not safe for concurrent use.
type Variants struct{ layerChecker }

// Variants starts such builds. assets may be nil, and maxInherited is as in [BuildOptions].
func (p *Project) Variants(assets AssetLister, maxInherited int64) *Variants {
	q := *p
	q.listAssets = assets
	return &Variants{layerChecker{project: &q, opts: CheckOptions{MaxInherited: maxInherited}, cache: Cache{offDisk: true}}}
}

// With returns the content with some layers on. After a call with none, each costs only what its layers change.
func (v *Variants) With(layers ...string) (*itemreg.Snapshot, error) {
	if len(layers) == 0 && v.plain != nil {
		return v.plain.Snapshot(), nil
	}
	p, err := v.project.With(layers...)
	if err != nil {
		return nil, err
	}
	result, err := v.build(p.Read(ReadOptions{Cache: &v.cache}), len(layers) > 0)
	if err != nil {
		return nil, err
	}
	return result.Snapshot, nil
}
