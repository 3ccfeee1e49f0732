package main

import (
	"encoding/binary"
	"slices"

	"github.com/hashicorp/go-memdb"
)

// An offerIndexer gives go-memdb the bytes of an offer's key, and takes those of a
// request as they are. That spares it the reflection of its stock indexers.
type offerIndexer func(*offer) []byte

func (offerIndexer) FromArgs(args ...any) ([]byte, error) { return args[0].([]byte), nil }

func (ix offerIndexer) PrefixFromArgs(args ...any) ([]byte, error) { return ix.FromArgs(args...) }

func (ix offerIndexer) FromObject(row any) (bool, []byte, error) { return true, ix(row.(*offer)), nil }

// memdb returns a database whose one index is its primary one, so that it holds no more than its rivals.
func (m market) memdb(key offerIndexer) *memdb.MemDB {
	db, err := memdb.NewMemDB(&memdb.DBSchema{Tables: map[string]*memdb.TableSchema{"offers": {
		Name: "offers", Indexes: map[string]*memdb.IndexSchema{"id": {Name: "id", Unique: true, Indexer: key}},
	}}})
	must(err)
	txn, offers := db.Txn(true), slices.Clone(m.offers)
	for i := range offers {
		must(txn.Insert("offers", &offers[i]))
	}
	txn.Commit()
	return db
}

func (k offerKey) bytes() []byte {
	return append(binary.BigEndian.AppendUint64(make([]byte, 0, 9), uint64(k.Base)), k.Level)
}

func bigEndian(n int32) []byte { return binary.BigEndian.AppendUint32(nil, uint32(n)) }

func (m market) memdbByKey() query[offerKey] {
	db := m.memdb(func(o *offer) []byte { return offerKey{o.Base, o.Level}.bytes() })
	return func(keys []offerKey) (sum int64) {
		txn := db.Txn(false)
		for _, k := range keys {
			row, err := txn.First("offers", "id", k.bytes())
			if must(err); row != nil {
				sum += int64(row.(*offer).Price)
			}
		}
		return sum
	}
}

// memdbByShop puts a unique key behind the shop, as go-memdb does for an index that is not unique.
func (m market) memdbByShop() query[int32] {
	db := m.memdb(func(o *offer) []byte { return append(bigEndian(o.Shop), bigEndian(o.Score)...) })
	return func(shops []int32) (sum int64) {
		txn := db.Txn(false)
		for _, shop := range shops {
			rows, err := txn.Get("offers", "id_prefix", bigEndian(shop))
			must(err)
			for row := rows.Next(); row != nil; row = rows.Next() {
				sum += int64(row.(*offer).Price)
			}
		}
		return sum
	}
}

func (m market) memdbByScore() query[int32] {
	db := m.memdb(func(o *offer) []byte { return bigEndian(o.Score) })
	return func(starts []int32) (sum int64) {
		txn := db.Txn(false)
		for _, lo := range starts {
			rows, err := txn.LowerBound("offers", "id", bigEndian(lo))
			must(err)
			for row := rows.Next(); row != nil && row.(*offer).Score < lo+rangeLength; row = rows.Next() {
				sum += int64(row.(*offer).Price)
			}
		}
		return sum
	}
}
