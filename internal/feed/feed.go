// Package feed has the types in which a view tells an index what has changed.
package feed

import (
	"iter"
	"math"

	"github.com/itemreg/itemreg/strhash"
)

// A Row is one item of a view.
type Row[T any] struct {
	Hash strhash.Hash
	// Rank orders the items of ordered kinds as the view lists them. Others are Unranked.
	Rank uint64
	// Value lies in the view's table, and keeps a whole page of that alive: copy it to keep it.
	Value *T
	// Item is the *itemreg.Item that Value was decoded from, a type that this package lies below.
	Item any
}

// Unranked comes after every rank.
const Unranked = math.MaxUint64

// Rows is one step of a view. The first step adds every row to nothing.
type Rows[T any] struct {
	// Len is the number of rows after the step.
	Len int
	// Changes yields, in no particular order, each row whose value or rank may differ, before
	// and after. Where there is no row, Value is nil. A rename is a removal and an addition.
	// It can be run more than once.
	Changes iter.Seq2[Row[T], Row[T]]
	// Name returns the name of a row's item after the step.
	Name func(strhash.Hash) string
}
