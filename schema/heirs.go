package schema

// Heirs returns the names of the kinds that extend the named one, directly or
// through others, in the order of their declaration.
func (s *Schema) Heirs(kind string) (heirs []string) {
	for _, k := range s.Kinds() {
		for above := k.Extends; above != ""; above = s.byName[above].Extends {
			if above == kind {
				heirs = append(heirs, k.Name)
			}
		}
	}
	return heirs
}
