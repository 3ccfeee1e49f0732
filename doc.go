// Package itemreg holds a game's item definitions and finds them by string
// hash, faster than a Go map does.
//
//	Tx ──commit──▶ file ──▶ Snapshot ──▶ Get, Lookup, View[T]
//
// A [Registry] is a file of items. Every write goes through a [Tx], which
// happens whole or not at all. Every read comes from an immutable [Snapshot]
// and takes no lock. A [View] holds the items decoded into a struct of yours,
// and changes in the same atomic step as the snapshot.
//
// An item is known by its name, in any letter case, or by the [StringHash] of
// that name. Two names with one hash are refused, so a lookup compares only
// hashes. A renamed item still answers to its old name and hash.
//
// Several processes may use one file at once: each holds it only while it
// loads or commits.
package itemreg
