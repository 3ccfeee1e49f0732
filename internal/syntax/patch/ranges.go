package patch

func (p *plan) moveRanges(*part) {}

func (s *saving) moveElsewhere() {
	for _, c := range s.lists {
		c.splice(s.partWith(c.part, c.root))
	}
}
