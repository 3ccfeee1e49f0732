// Package index finds the items of a view by something other than their names.
//
//	[Unique]  one item for each key     the upgrade of (item, level)
//	[Group]   many items for each key   what a shop sells
//	[Sorted]  keys in order             the monsters of levels 10 to 15
//
// An index on an [itemreg.View] follows it through every commit and reload. Both
// change in one atomic step, at a cost that follows what changed. An index is safe
// for concurrent use, and reading it takes no lock and allocates nothing. Its values
// are copies of the view's, and are shared: read them, don't change them.
//
// Unique is a hash table with the values in it, and Sorted a B+tree with the values in
// its leaves. Group is a hash table of such trees, whose leaves point to the values.
//
// # Keys
//
// A function of yours gives each item's key. It must depend on its argument alone,
// since it is asked again for the old key of an item that changes, and it may be
// called from any goroutine. An item is left out where its key is not equal to
// itself, as with a NaN. A panic refuses the data, and so does a key that == cannot
// compare, such as a slice in an interface.
//
// # Order
//
// Results come in the order of their keys. Among equal keys, the items of ordered
// kinds come first and in their order, and the others follow by hash. So the order
// depends on the data alone, and not on the commits that led to it. A loop reads one
// revision: the one that is served when it starts.
package index
