package recalc

import "slices"

// An expr is a token with what it works on: an operator's sides, a function's
// arguments or, under the sign "{", the rows of a list of constants.
type expr struct {
	*token
	args []*expr
}

// omitted stands for an argument that was left empty.
var omitted = &token{kind: literal}

// operators lists those with two sides, from the loosest. The signs + and - before a value, and % after it, bind tighter.
var operators = [][]string{{"=", "<>", "<", "<=", ">", ">="}, {"&"}, {"+", "-"}, {"*", "/"}, {"^"}}

// maxTokens is more than fit in the 8,192 characters that Excel allows a formula.
const maxTokens = 1 << 13

type parser struct{ rest []token }

// treeOf gives up on the rarer parts of the language, such as unions and intersections of ranges.
func treeOf(list []token) *expr {
	p := parser{list}
	p.need(len(list) <= maxTokens)
	e := p.binary(0)
	p.need(len(p.rest) == 0)
	return e
}

func (p *parser) need(ok bool) {
	if !ok {
		giveUp("it is written in a way that is not supported")
	}
}

func (p *parser) sees(signs ...string) bool {
	return len(p.rest) > 0 && p.rest[0].kind == sign && slices.Contains(signs, p.rest[0].text)
}

func (p *parser) next() *token {
	p.need(len(p.rest) > 0)
	t := &p.rest[0]
	p.rest = p.rest[1:]
	return t
}

func (p *parser) skips(s string) bool { return p.sees(s) && p.next() != nil }

func (p *parser) binary(level int) *expr {
	if level == len(operators) {
		e := p.signed()
		for p.sees("%") {
			e = &expr{p.next(), []*expr{e}}
		}
		return e
	}
	e := p.binary(level + 1)
	for p.sees(operators[level]...) {
		e = &expr{p.next(), []*expr{e, p.binary(level + 1)}}
	}
	return e
}

func (p *parser) signed() *expr {
	if p.sees("+", "-") {
		return &expr{p.next(), []*expr{p.signed()}}
	}
	e := p.single()
	for p.sees(":") {
		e = &expr{p.next(), []*expr{e, p.single()}}
	}
	return e
}

func (p *parser) single() *expr {
	e := &expr{token: p.next()}
	switch {
	case e.kind == function:
		for more := !p.sees(")"); more; more = p.skips(",") {
			if p.sees(",", ")") {
				e.args = append(e.args, &expr{token: omitted})
			} else {
				e.args = append(e.args, p.binary(0))
			}
		}
		p.need(p.skips(")"))
	case e.kind != sign:
	case e.text == "(":
		e = p.binary(0)
		p.need(p.skips(")"))
	case e.text == "{":
		for more := true; more; more = p.skips(";") {
			row := &expr{token: omitted}
			for more := true; more; more = p.skips(",") {
				row.args = append(row.args, p.signed())
			}
			e.args = append(e.args, row)
			p.need(len(row.args) == len(e.args[0].args))
		}
		p.need(p.skips("}"))
	default:
		p.need(false)
	}
	return e
}
