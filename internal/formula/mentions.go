package formula

import "github.com/expr-lang/expr/ast"

// A Mention is a text in quotes that an expression compares with a part of an item.
type Mention struct {
	Part string // name, kind, parent or tags
	Text string
}

// Mentioned returns what an expression from [Scope.Compile] compares with names, kinds and tags.
func (e *Expr) Mentioned() []Mention { return e.mentioned }

// noteMentions is given the two sides of a comparison, in either order.
func (c *compiler) noteMentions(part, other ast.Node) {
	var name string
	switch n := part.(type) {
	case *ast.IdentifierNode:
		name = n.Value
	case *ast.MemberNode:
		if property, ok := n.Property.(*ast.StringNode); ok && property.Value == "tags" && n.Node.String() != "fields" {
			name = property.Value
		}
	}
	if name != "name" && name != "kind" && name != "parent" && name != "tags" {
		return
	}
	switch n := other.(type) {
	case *ast.StringNode:
		c.mentioned = append(c.mentioned, Mention{name, n.Value})
	case *ast.ArrayNode:
		for _, entry := range n.Nodes {
			c.noteMentions(part, entry)
		}
	}
}
