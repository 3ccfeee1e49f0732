package project

import (
	"os"
	"testing"

	"github.com/itemreg/itemreg/internal/value"
)

const gallery = `
sources: [a.csv]
schema: {fields: {icon: "asset(art, .png) = blank", frames: list<asset(art)>}}
-- a.csv --
key,parent,icon,frames
sword,,gear/sword.png,gear/sword.png|blank.png
dagger,sword,,
stone,,,
-- art/blank.png --
-- art/gear/sword.png --
-- art/gear/axe.jpg --
`

func TestAssetsMustExist(t *testing.T) {
	f := newFolder(t, gallery)
	f.build()
	for icon, want := range map[string]string{
		"Gear/Sword.png": `a.csv:2: cell C2: sword: icon: "Gear/Sword.png" differs in letter case from its file, which only some systems would find (did you mean "gear/sword.png"?)`,
		"gear/swrod":     `the folder art has no file "gear/swrod.png" (did you mean "gear/sword.png"?)`,
		"gear/axe.jpg":   `"gear/axe.jpg" is not a .png file`,
		"gear":           `has no file "gear.png"`,
		"../a.csv":       "below the folder art",
	} {
		f.write("a.csv", "key,parent,icon\nsword,,"+icon+"\ndagger,sword,\n")
		f.refused(want)
	}

	// Also when no table has changed.
	f.unpack(gallery)
	f.build()
	f.must(os.Remove(f.path("art/blank.png")))
	f.refused(`a.csv:2: cell D2: sword: frames[1]`, `itemreg.yaml: stone: icon`)
}

func TestWatchSeesAnAssetArrive(t *testing.T) {
	w := watch(t, gallery, WatchOptions{})
	w.write("a.csv", "key,icon\nbow,gear/bow\n")
	w.until("the missing picture", func(r Report) bool { return r.Err != nil })
	w.write("art/gear/bow.png", "")
	w.untilItems(1)
}

func TestTimesAreInTheProjectsZone(t *testing.T) {
	const rest = "sources: [a.csv]\nschema: {fields: {from: datetime, until: datetime = 2027-01-01}}\n-- a.csv --\nkey,from\nsale,2026-03-08 02:30\n"
	f := newFolder(t, "time_zone: Asia/Shanghai\n"+rest)
	equal(t, "fields", value.JSON(item(t, f.build().Snapshot, "sale").Fields()), `{"from":"2026-03-07T18:30:00Z","until":"2026-12-31T16:00:00Z"}`)
	f.unpack(rest)
	equal(t, "fields", value.JSON(item(t, f.build().Snapshot, "sale").Fields()), `{"from":"2026-03-08T02:30:00Z","until":"2027-01-01T00:00:00Z"}`)
	f.unpack("time_zone: America/New_York\n" + rest)
	f.refused(`a.csv:2: cell B2: sale: from: the text "2026-03-08 02:30" is not a date and time: the clocks of America/New_York skip that time`)
	f.unpack("time_zone: Local\nsources: [a.csv]\n")
	f.refused(`itemreg.yaml:1: unknown time zone "Local"`)
}

func TestSingleKindsAndUniqueSets(t *testing.T) {
	f := newFolder(t, `
sources: [a.csv]
schema: {kinds: {settings: {single: true}, shop: {unique: [[npc, item]], fields: {npc: string, item: int}}}}
-- a.csv --
key,kind,npc,item
a,shop,smith,1
b,shop,smith,2
c,shop,smith,
d,shop,smith,
`)
	f.refused("the kind settings has a single item, but no source gives it")
	f.write("a.csv", "key,kind,npc,item\ns,settings,,\na,shop,smith,1\nb,shop,smith,2\n")
	f.build()
	f.write("a.csv", "key,kind,npc,item\ns,settings,,\na,shop,smith,1\nb,shop,smith,1\nt,settings,,\n")
	f.refused(`a.csv:4: cell D4: b: item: npc "smith" and item 1 must be unique together, but "a" has them too`, `cell B5: t: kind: the kind settings has a single item`)
}
