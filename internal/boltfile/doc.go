// Package boltfile keeps a registry's records in a bbolt file that several
// processes can share. Package itemreg gives the records their meaning.
//
// # Layout, format 1
//
//	itemreg/format          the format version, in decimal
//	itemreg/head            [Head], as a msgpack map
//	items/<hash>            one record
//	blobs/<name>/data       one blob: the schema, migration records or a note
//	history/<rev>/info      [Revision], as a msgpack map
//	history/<rev>/changed   the hashes that the commit changed
//	history/<rev>/undo      their earlier records, and earlier blobs or their lengths
//	history/<next rev>      an empty value, in a file of compact records
//
// Hashes and revisions are eight bytes, big-endian. In an item's key the hash
// has its halves swapped, which is the order of a hash table's pages. Every value starts with an
// eight-byte checksum of its key and the rest, because bbolt has none for data
// pages. The head holds the number of records and a digest, the sum of all the
// checksums, so a lost, stale or doubled record is noticed too. Large values
// lie in buckets of their own, since bbolt rewrites a whole leaf for any change
// to it.
//
// # Locks
//
// The bbolt file is open only while a process loads or commits. A writer first
// takes <file>.lock, which outlasts a replacement of the file by compaction.
// A process that has to wait for either lock holds a queue file meanwhile, so
// that others cannot overtake it for ever. All these files exist only while
// they are in use, and reading works where none can be made.
//
// # Damage
//
// bbolt trusts its file: a bad pointer can crash it or send it round in
// circles, and a bad meta page silently opens the commit before. This package
// checks both meta pages and walks the page tree before bbolt does.
package boltfile
