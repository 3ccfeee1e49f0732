package archive_test

import (
	"fmt"
	"log"

	"github.com/itemreg/itemreg/archive"
)

type Player struct {
	Name    string
	Gold    uint32
	Partner *Player
}

func (p *Player) Archive(a *archive.Archive) {
	version := a.Version(2)
	a.String(&p.Name)
	archive.Pointer(a, &p.Partner)
	if version >= 2 {
		a.Uint32(&p.Gold)
	}
}

func Example() {
	knight := &Player{Name: "knight", Gold: 120}
	knight.Partner = &Player{Name: "archer", Partner: knight}
	data, err := archive.Marshal(knight, nil)
	if err != nil {
		log.Fatal(err)
	}

	loaded := new(Player)
	if err := archive.Unmarshal(data, loaded, nil); err != nil {
		log.Fatal(err)
	}
	fmt.Println(loaded.Gold, loaded.Partner.Name, loaded.Partner.Partner == loaded)
	// Output: 120 archer true
}
