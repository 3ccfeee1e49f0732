package writeback

import (
	"errors"
	"fmt"
	"testing"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/source"
)

func TestANewItemCannotTakeTheNameOfALayers(t *testing.T) {
	s := newSite(t, layeredFiles(t))
	ok(t, s.do("rename@winter sled | sledge"))
	before := s.files()
	for _, command := range []string{"set sledge | kind=item", "set SLEDGE | kind=item", "copy bar | sledge | id=77", "set@mod sledge | kind=item"} {
		refused(t, s.do(command), `the layer winter has an item named "sledge"`)
	}
	refused(t, s.do("set sled | kind=item"), "sled")
	s.expect(before)
}

func TestARenameKeepsWhatIsRemoved(t *testing.T) {
	for _, c := range []struct{ rule, rename, want string }{
		{`name startsWith "lucky_"`, "lucky_box | box", "itemreg.yaml:4: lucky_box: after the rename, the `remove:` of the layer cn would no longer take out"},
		{`name startsWith "lucky_"`, "coin | lucky_coin", "coin: after the rename, the `remove:` of the layer cn would take out"},
		{`name startsWith "lucky_"`, "lucky_box | lucky_bag", ""},
		{`parent startsWith "co"`, "coin | penny", "lucky_box: after the rename"},
		{`parent startsWith "lucky_"`, "lucky_box | box", "gift: after the rename"},
		{`next.price == 1`, "coin | penny", ""},
		{`name == "coin" && price > 5`, "coin | penny", ""},
	} {
		files := unpack(fmt.Sprintf(`
-- itemreg.yaml --
sources: [items.csv]
schema: {fields: {price: int, next: ref}}
layers:
  cn: {remove: '%s'}
  mod: {sources: [mod.csv]}
-- items.csv --
key,parent,price,next
coin,,1,
lucky_box,coin,,coin
-- mod.csv --
key,parent
gift,lucky_box
`, c.rule))
		s := newSite(t, files)
		if err := s.do("rename " + c.rename); c.want == "" {
			ok(t, err)
		} else {
			refused(t, err, c.want)
			s.expect(files)
		}
	}
}

func TestARenameWarnsOfTargets(t *testing.T) {
	s := newSite(t, unpack(`
-- itemreg.yaml --
sources: [items.csv]
targets:
  client: {where: 'not (name startsWith "gm_")'}
-- items.csv --
key,price
gm_wand,1
rock,1
`))
	var warnings source.Problems
	opts := Options{Warn: func(p source.Problem) { warnings = append(warnings, p) }}
	ok(t, s.doWith(opts, "rename rock | stone"), warnings.Err(), s.doWith(opts, "rename gm_wand | wand"))
	refused(t, warnings.Err(), "itemreg.yaml:3: gm_wand: after the rename, the target client keeps this item")
}

func TestRenameOfANameThatIsATemplatesAndAnItems(t *testing.T) {
	for _, on := range []string{"", "guns"} {
		s := newSite(t, with(unpack(`
-- itemreg.yaml --
sources: [items.csv]
layers: {guns: {sources: [{files: guns.json, template_field: {has: abstract}}], mode: replace}}
-- items.csv --
key,template,parent,price
revolver,true,,1
model,,revolver,
-- guns.json --
[{"key": "revolver", "parent": "model"}, {"key": "other", "abstract": true}]
`), "on", on))
		refused(t, s.do("rename revolver | gun"), "the name is both that of this item of the layer guns and that of a template")
	}
}

func TestALayersRecordMeetsItsCondition(t *testing.T) {
	files := unpack(`
-- itemreg.yaml --
sources: [a.json]
layers:
  m: {sources: [{files: m.json, where: 'type in ["ITEM", "TOOL"]'}]}
-- a.json --
[{"key": "rock", "type": "ITEM", "price": 1}, {"key": "pebble", "parent": "rock"}, {"key": "rat", "type": "MONSTER"}]
-- m.json --
[{"key": "wand", "type": "TOOL", "price": 5}]
`)
	for _, on := range []string{"", "m"} {
		files["on"] = on
		s := newSite(t, files)
		for _, name := range []string{"rock", "pebble"} {
			ok(t, s.do("set@m "+name+" | price=2"))
			s.expect(with(files, "m.json", `[{"key": "wand", "type": "TOOL", "price": 5}, {"key": "`+name+`", "type": "ITEM", "price": 2}]`+"\n"))
			ok(t, s.do("set@m "+name+" | price="))
			s.expect(files)
		}
		refused(t, s.do("set@m rat | price=2"), "m.json: rat: this file has `where: type in")
		refused(t, s.do("set@m fresh | price=2"), "m.json: fresh: this file has `where: type in")
		ok(t, s.do("set@m rock | type=TOOL | price=2"), s.do("set@m rock | price="))
		if rock, _ := s.with("m").Lookup("rock"); rock.Fields()["type"] != "TOOL" {
			t.Errorf("the layer's own type is lost: %v", rock.Fields())
		}
	}
}

func TestOnlyLayersThatMayNameAnItemAreBuilt(t *testing.T) {
	s := newSite(t, unpack(`
-- itemreg.yaml --
sources: [{files: items.csv, prefix: "it:", kind: item}]
schema: {kinds: {item: {fields: {id: int id, price: int, next: ref(item), cost: "map<ref, int>"}}}}
layers:
  longer: {sources: [longer.csv]}
  key: {sources: [key.csv]}
  short: {sources: [short.csv]}
  operand: {sources: [operand.json]}
  id: {sources: [{files: id.csv, key: id, mode: patch}]}
  label: {translations: [label.csv]}
  needy: {needs: [key]}
-- items.csv --
key,id,price
a1,71,1
a10,72,1
-- longer.csv --
key,price
it:a10,710
-- key.csv --
key,price
IT:A1,2
-- short.csv --
key,next
it:a10,a1
-- operand.json --
[{"key": "it:a10", "$add": {"cost": {"it:\u00611": 1}}}]
-- id.csv --
id,price
71,2
-- label.csv --
key,de
it:a1,A
`))
	var reached []string
	errStop := errors.New("stop")
	err := change(s.reg, s.db, Options{}, 0, func(ses *session, tx *itemreg.Tx) error {
		ok(t, tx.Rename("it:a1", "it:b"))
		in, err := ses.intentOf(tx)
		ok(t, err)
		reached = ses.reachedBy(in, in.movedNames())
		return errStop
	})
	refused(t, err, errStop.Error())
	if got, want := fmt.Sprint(reached), "[key short operand id label needy]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
