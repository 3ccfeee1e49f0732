// Package migrate renames and reshapes items between releases without breaking
// a saved game.
//
// A migration is a numbered YAML file or Go function. The number of the last
// one that a registry has been through is its data version. What each did to
// names is recorded in the registry, and travels with release copies and packs:
//
//	migrations ─ Up ──────▶ registry ─┬─ Check(old, new)   may this ship?
//	           └ Declare ─▶           └─ Resolver          what is this save's item today?
//
// [Up] is for a registry that is the master copy: it runs every step. [Declare]
// is for one that is built from sources, whose items are already new: it sets
// only the old names, the retired names and the version.
// [Suggest] drafts a migration from two releases.
//
// The manual's page on migrations describes the files.
package migrate
