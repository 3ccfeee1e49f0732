package main

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/archive"
)

func init() { register(60, "archive", benchArchive) }

// A savedWorld shares no objects and has no cycles, which gob could not keep.
// The archive pays for tracking its pointers all the same.
type savedWorld struct{ Players []*savedPlayer }

func (w *savedWorld) Archive(a *archive.Archive) { archive.Slice(a, &w.Players, archive.Pointer) }

type savedPlayer struct {
	Name     string
	Level    uint16
	Gold     int64
	Position []float32
	Bag      []savedStack
	Quests   map[string]int32
}

func (p *savedPlayer) Archive(a *archive.Archive) {
	a.Version(2)
	a.String(&p.Name)
	a.Uint16(&p.Level)
	a.Int64(&p.Gold)
	archive.Numbers(a, &p.Position)
	archive.Objects(a, &p.Bag)
	archive.Map(a, &p.Quests, (*archive.Archive).String, (*archive.Archive).Int32)
}

type savedStack struct {
	Item  itemreg.StringHash
	Count int32
	Wear  float32
	Bound bool
}

func (s *savedStack) Archive(a *archive.Archive) {
	a.Hash(&s.Item)
	a.Int32(&s.Count)
	a.Float32(&s.Wear)
	a.Bool(&s.Bound)
}

func newSavedWorld(players int) *savedWorld {
	rng := rand.New(rand.NewPCG(1, 2))
	w := &savedWorld{}
	for i := range players {
		p := &savedPlayer{
			Name: fmt.Sprint("player_", i), Level: uint16(1 + rng.IntN(60)), Gold: rng.Int64N(1e6),
			Position: []float32{rng.Float32(), rng.Float32(), rng.Float32()}, Quests: map[string]int32{},
		}
		for range 30 {
			p.Bag = append(p.Bag, savedStack{itemreg.StringHash(rng.Uint64()), 1 + rng.Int32N(99), rng.Float32(), rng.IntN(4) == 0})
		}
		for range 4 {
			p.Quests[fmt.Sprint("quest_", rng.IntN(100))] = rng.Int32N(10)
		}
		w.Players = append(w.Players, p)
	}
	return w
}

// A saveFormat saves a world into a buffer that it reuses, and loads a new one.
type saveFormat struct {
	name string
	save func() []byte
	load func([]byte) *savedWorld
}

// gobFormat gives gob its best case: one encoder and one decoder that have
// exchanged and compiled the types already, which files of their own would not.
func gobFormat(w *savedWorld) saveFormat {
	var out bytes.Buffer
	var in bytes.Reader
	encoder, decoder := gob.NewEncoder(&out), gob.NewDecoder(&in)
	f := saveFormat{
		name: "encoding/gob",
		save: func() []byte {
			out.Reset()
			must(encoder.Encode(w))
			return out.Bytes()
		},
		load: func(data []byte) *savedWorld {
			in.Reset(data)
			loaded := new(savedWorld)
			must(decoder.Decode(loaded))
			return loaded
		},
	}
	f.load(f.save())
	return f
}

func archiveFormat(name string, w *savedWorld, opts *archive.Options) saveFormat {
	var out bytes.Buffer
	return saveFormat{
		name: name,
		save: func() []byte {
			out.Reset()
			must(archive.Save(&out, w, opts))
			return out.Bytes()
		},
		load: func(data []byte) *savedWorld {
			loaded := new(savedWorld)
			must(archive.Unmarshal(data, loaded, nil))
			return loaded
		},
	}
}

func benchArchive(r *run) error {
	rows := [][]string{{"Players", "Format", "Bytes", "Save", "Load"}}
	for _, players := range []int{1, 1000} {
		w := newSavedWorld(players)
		formats := []saveFormat{
			gobFormat(w),
			archiveFormat("archive, little-endian", w, nil),
			archiveFormat("archive, big-endian", w, &archive.Options{BigEndian: true}),
		}
		calls := pick(r, 1000, 10000) / players
		timed := func(fn func()) contender {
			return func() int {
				for range calls {
					fn()
				}
				return calls
			}
		}
		var saves, loads []contender
		for _, f := range formats {
			data := bytes.Clone(f.save())
			if !reflect.DeepEqual(f.load(data), w) {
				return errors.New(f.name + " did not load what it saved")
			}
			saves, loads = append(saves, timed(func() { f.save() })), append(loads, timed(func() { f.load(data) }))
		}
		save, load := race(pick(r, 3, 11), saves...), race(pick(r, 3, 11), loads...)
		for i, f := range formats {
			rows = append(rows, []string{grouped(players), f.name, grouped(len(f.save())),
				fmt.Sprintf("%s (%s)", duration(save[i]), times(save[0]/save[i])), fmt.Sprintf("%s (%s)", duration(load[i]), times(load[0]/load[i]))})
		}
		size := " against encoding/gob, " + grouped(players) + " players"
		if players == 1 {
			size = " against encoding/gob, 1 player"
		}
		r.atLeast("archive.Save"+size, save[0]/max(save[1], save[2]), 2, 0)
		r.atLeast("archive.Unmarshal"+size, load[0]/max(load[1], load[2]), 2, 0)
	}
	printTable("Saved games: players with 30 stacks and 4 quests each", rows)
	return nil
}
