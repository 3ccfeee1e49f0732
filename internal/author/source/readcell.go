package source

import (
	"errors"

	"github.com/itemreg/itemreg/internal/fieldtype"
	"github.com/itemreg/itemreg/internal/syntax/parse"
	"github.com/itemreg/itemreg/schema"
)

// ReadCell reads text as a table's cell in a column of type t. separator is what
// stands between the entries of a list, or "" for any of the usual ones.
//
// Text that does not fit the type stays text, for the commit to refuse. A single
// number may have either decimal mark, unless it could then be read in two ways.
func ReadCell(text string, t *schema.Type, separator string) (any, error) {
	c := cellConverter(separator)
	if fieldtype.IsNumber(t) {
		c.notation = notation{semicolons: true, sawPoint: true}
	}
	v := c.value(&parse.Node{Text: text}, t)
	return v, c.firstError()
}

// ReadTags is [ReadCell] for a column of tags.
func ReadTags(text, separator string) ([]string, error) {
	c := cellConverter(separator)
	tags := c.appendTags(nil, &parse.Node{Text: text})
	return tags, c.firstError()
}

// ReadDate returns a date, and any time after it, year first. It reports false if that
// takes another order than the one given, which may be "". Other text comes back as it is.
func ReadDate(text string, order DateOrder) (string, bool) {
	c := cellConverter("")
	c.opts.DateOrder = order
	yearFirst, ok := c.reordered(&parse.Node{Text: text}).(string)
	return yearFirst, ok
}

func cellConverter(separator string) *converter {
	return &converter{
		reader: newReader(&Options{ListSeparator: separator}, nil),
		place:  func(int32, uint16) Place { return Place{} },
		cells:  true,
	}
}

func (c *converter) firstError() error {
	if len(c.out.Errors) == 0 {
		return nil
	}
	return errors.New(c.out.Errors[0].Message)
}
