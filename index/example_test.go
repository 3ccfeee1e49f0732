package index_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/index"
)

type Monster struct {
	Name   string
	Family string
	Level  int
	Zones  []string
}

func monster(name, family string, level int, zones ...string) itemreg.Definition {
	return itemreg.Definition{Name: name, Fields: map[string]any{"family": family, "level": level, "zones": zones}}
}

func bestiary() (*itemreg.Registry, *itemreg.View[Monster]) {
	reg, err := itemreg.New(
		monster("wolf", "canine", 4, "forest", "hills"),
		monster("dire_wolf", "canine", 12, "hills"),
		monster("troll", "giant", 20, "caves"),
	)
	if err != nil {
		log.Fatal(err)
	}
	monsters, err := itemreg.Bind[Monster](reg)
	if err != nil {
		log.Fatal(err)
	}
	return reg, monsters
}

func ExampleUnique() {
	reg, monsters := bestiary()
	type Rank struct {
		Family string
		Level  int
	}
	byRank, err := index.Unique(monsters, func(m *Monster) (Rank, bool) { return Rank{m.Family, m.Level}, true })
	if err != nil {
		log.Fatal(err)
	}
	m, _ := byRank.Get(Rank{"canine", 12})
	fmt.Println(m.Name)

	fmt.Println(reg.Update(func(tx *itemreg.Tx) error { return tx.Put(monster("fox", "canine", 4, "forest")) }))
	// Output:
	// dire_wolf
	// the data was refused: unique index of index_test.Monster: the items "fox" and "wolf" both have the key {Family:canine Level:4}: give one of them another key, or remove it
}

func ExampleGroup() {
	reg, monsters := bestiary()
	byZone, err := index.Group(monsters, func(m *Monster) []string { return m.Zones })
	if err != nil {
		log.Fatal(err)
	}
	before := reg.Snapshot()
	if err := reg.Update(func(tx *itemreg.Tx) error { return tx.Delete("wolf") }); err != nil {
		log.Fatal(err)
	}
	for m := range byZone.All("hills") {
		fmt.Println(m.Name)
	}
	fmt.Println("there were", byZone.At(before).Count("hills"))
	// Output:
	// dire_wolf
	// there were 2
}

func ExampleSorted() {
	_, monsters := bestiary()
	byLevel, err := index.Sorted(monsters, func(m *Monster) (int, bool) { return m.Level, true })
	if err != nil {
		log.Fatal(err)
	}
	for m := range byLevel.Range(10, 20) {
		fmt.Println(m.Name, m.Level)
	}
	m, _ := byLevel.Floor(11)
	fmt.Println("a match for level 11:", m.Name)
	// Output:
	// dire_wolf 12
	// troll 20
	// a match for level 11: wolf
}
