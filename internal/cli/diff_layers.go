package cli

import (
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/author/project"
)

// A layerChoice is what the flags say of one side's layers.
type layerChoice struct {
	names []string
	given bool
}

// buildProjects builds in memory the sides that are projects.
func (d *differ) buildProjects(sides []*side) error {
	for i, s := range sides {
		if s.project == nil && d.layers[i].given {
			return usagef("--%s is for a project, and %s is none: --old-layer goes with A, and --layer with B", []string{"old-layer", "layer"}[i], s.path)
		}
	}
	var read project.ReadOptions
	if sides[0].path == sides[1].path {
		read.Cache = new(project.Cache)
	}
	for i, s := range sides {
		if s.project == nil {
			continue
		}
		names := d.layers[i].names
		if other := sides[1-i]; !d.layers[i].given && other.project == nil && other.snapshot != nil {
			names = d.layersLike(other, s.project)
		}
		p, err := s.project.With(names...)
		if err != nil {
			return err
		}
		if s.snapshot, err = p.Read(read).Snapshot(); err != nil {
			return err
		}
	}
	return nil
}

// layersLike returns the layers of a registry that a project has too.
func (d *differ) layersLike(registry *side, p *project.Project) []string {
	origin, _ := project.Built(registry.snapshot, registry.path)
	names := slices.DeleteFunc(slices.Clone(origin.Layers()), func(name string) bool {
		_, err := p.Layer(name)
		return err != nil
	})
	if len(names) > 0 {
		d.warnf("The project is compared with %s on, as in %s.", strings.Join(names, ", "), registry.path)
	}
	return names
}

// title adds to the name of a side the layers that its flag chose.
func (d *differ) title(side int, name string) string {
	if names := d.layers[side].names; len(names) > 0 {
		return name + " with " + strings.Join(names, ", ")
	}
	return name
}
