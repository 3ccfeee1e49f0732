package project

import "github.com/itemreg/itemreg/internal/author/source"

// Choose returns the checkout that there would be with other layers on, and those
// that they need. It reads only the files that c lacks.
func (c *Checkout) Choose(layers ...string) (*Checkout, error) {
	p, err := c.Project.With(layers...)
	if err != nil {
		return nil, err
	}
	return p.assemble(p.readFilesBeside(c.files, ReadOptions{})), nil
}

// ChooseWhole is [Checkout.Choose] for a build in which no layer's `remove:` applies, so that every record shows.
func (c *Checkout) ChooseWhole(layers ...string) (*Checkout, error) {
	p, err := c.Project.With(layers...)
	if err != nil {
		return nil, err
	}
	whole := *p
	if whole.plain == nil {
		whole.plain = p
	}
	whole.keepsAll = true
	return whole.assemble(whole.readFilesBeside(c.files, ReadOptions{})), nil
}

// Removes returns the expression under the layer's `remove:`, or "", and where it stands.
func (l *Layer) Removes() (string, source.Place) { return l.remove, l.removeAt }

// WithNeeds returns the names of the layer and all that it needs, in the order in which they apply.
func (p *Project) WithNeeds(layer string) []string {
	if l, err := p.Layer(layer); err == nil {
		return namesOf(p.inOrder([]*Layer{l}))
	}
	return nil
}
