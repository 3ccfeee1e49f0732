package main

import (
	"cmp"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-memdb"
	"github.com/tidwall/buntdb"
	"github.com/vmihailenco/msgpack/v5"
	"go.etcd.io/bbolt"
	_ "modernc.org/sqlite"

	"github.com/itemreg/itemreg"
)

// The databases get their best case: one read transaction for a whole batch,
// and only the price decoded where they allow that.

type memdbRow struct {
	Hash uint64
	Item *item
}

// hashIndexer spares go-memdb the reflection of its stock indexers.
type hashIndexer struct{}

func (hashIndexer) FromArgs(args ...any) ([]byte, error) {
	return binary.BigEndian.AppendUint64(nil, args[0].(uint64)), nil
}

func (hashIndexer) FromObject(row any) (bool, []byte, error) {
	return true, binary.BigEndian.AppendUint64(nil, row.(*memdbRow).Hash), nil
}

func buildMemdb(_ *run, c catalogue) (finder, error) {
	db, err := memdb.NewMemDB(&memdb.DBSchema{Tables: map[string]*memdb.TableSchema{"items": {
		Name: "items", Indexes: map[string]*memdb.IndexSchema{"id": {Name: "id", Unique: true, Indexer: hashIndexer{}}},
	}}})
	if err != nil {
		return finder{}, err
	}
	txn, values := db.Txn(true), c.values()
	for i, name := range c.names {
		must(txn.Insert("items", &memdbRow{hashKey(name), &values[i]}))
	}
	txn.Commit()
	return finder{slow: true, byHash: func(hashes []itemreg.StringHash) int64 {
		txn := db.Txn(false)
		return lookUp(func(h itemreg.StringHash) *item {
			row, err := txn.First("items", "id", uint64(h))
			if must(err); row == nil {
				return nil
			}
			return row.(*memdbRow).Item
		})(hashes)
	}}, nil
}

// packed returns an item as a msgpack array, which decodes faster than a map.
func packed(it item) []byte {
	var b strings.Builder
	e := msgpack.NewEncoder(&b)
	e.UseArrayEncodedStructs(true)
	must(e.Encode(it))
	return []byte(b.String())
}

func buildBuntdb(_ *run, c catalogue) (finder, error) {
	db, err := buntdb.Open(":memory:")
	if err != nil {
		return finder{}, err
	}
	// Values are strings. The price comes first in binary, so reading it is free.
	err = db.Update(func(tx *buntdb.Tx) error {
		for i, name := range c.names {
			value := append(binary.BigEndian.AppendUint32(nil, uint32(c.items[i].Price)), packed(c.items[i])...)
			if _, _, err := tx.Set(strings.Clone(name), string(value), nil); err != nil {
				return err
			}
		}
		return nil
	})
	return finder{slow: true, close: db.Close, byName: func(names []string) (sum int64) {
		must(db.View(func(tx *buntdb.Tx) error {
			for _, name := range names {
				if value, err := tx.Get(name); err == nil {
					sum += int64(binary.BigEndian.Uint32([]byte(value[:4])))
				}
			}
			return nil
		}))
		return sum
	}}, err
}

// byHashOrder returns the indexes of the items, sorted by hash.
func (c catalogue) byHashOrder() (order []int, hashes []uint64) {
	for i, name := range c.names {
		order, hashes = append(order, i), append(hashes, hashKey(name))
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(hashes[a], hashes[b]) })
	return order, hashes
}

func buildBbolt(r *run, c catalogue) (finder, error) {
	bucket := []byte("items")
	db, err := bbolt.Open(r.path("peer-"+grouped(len(c.names))+".bbolt"), 0o600, &bbolt.Options{NoSync: true})
	if err != nil {
		return finder{}, err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		b, err := tx.CreateBucket(bucket)
		must(err)
		b.FillPercent = 1
		order, hashes := c.byHashOrder()
		for _, i := range order {
			must(b.Put(binary.BigEndian.AppendUint64(nil, hashes[i]), packed(c.items[i])))
		}
		return nil
	})
	return finder{slow: true, close: db.Close, byHash: func(hashes []itemreg.StringHash) (sum int64) {
		must(db.View(func(tx *bbolt.Tx) error {
			var key [8]byte
			var it item
			b := tx.Bucket(bucket)
			sum = lookUp(func(h itemreg.StringHash) *item {
				data := b.Get(binary.BigEndian.AppendUint64(key[:0], uint64(h)))
				if data == nil {
					return nil
				}
				must(msgpack.Unmarshal(data, &it))
				return &it
			})(hashes)
			return nil
		}))
		return sum
	}}, err
}

// buildSQLite keeps the table in memory, with the hash as the row id.
func buildSQLite(_ *run, c catalogue) (finder, error) {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return finder{}, err
	}
	db.SetMaxOpenConns(1) // each connection would have a database of its own
	tx, err := db.Begin()
	must(err)
	_, err = tx.Exec(`CREATE TABLE items (hash INTEGER PRIMARY KEY, price, sell, weight, level, attack, stack, trade, rarity, icon)`)
	must(err)
	insert, err := tx.Prepare(`INSERT INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	must(err)
	order, hashes := c.byHashOrder()
	for _, i := range order {
		it := c.items[i]
		_, err = insert.Exec(int64(hashes[i]), it.Price, it.Sell, it.Weight, it.Level, it.Attack, it.Stack, it.Trade, it.Rarity, it.Icon)
		must(err)
	}
	must(tx.Commit())
	query, err := db.Prepare(`SELECT price FROM items WHERE hash = ?`)
	return finder{slow: true, close: db.Close, byHash: func(hashes []itemreg.StringHash) int64 {
		var it item
		return lookUp(func(h itemreg.StringHash) *item {
			err := query.QueryRow(int64(h)).Scan(&it.Price)
			if errors.Is(err, sql.ErrNoRows) {
				return nil
			}
			must(err)
			return &it
		})(hashes)
	}}, err
}
