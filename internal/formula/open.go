package formula

// CompileOpen is [Compile] for records that are not items yet. Every variable is
// a field, also name and kind. It returns the fields that the expression reads.
func CompileOpen(text string) (e *Expr, reads []string, err error) {
	c := compiler{open: true, named: true}
	untyped, err := c.compile(text)
	if err != nil {
		return nil, nil, err
	}
	return &Expr{untyped: untyped}, c.names, nil
}
