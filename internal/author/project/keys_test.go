package project

import "testing"

func TestAKeyInAnotherSpellingIsRepeated(t *testing.T) {
	const project = `
sources:
  - {files: gear.csv, kind: gear, prefix: gear/}
  - {files: up.csv, kind_field: kind, kind: up, prefix: up/, key: [a, b]}
schema:
  enums: {rarity: {common: 1, rare: {value: 5, also: [blue]}}}
  kinds:
    gear: {fields: {id: uint8 id}}
    up: {open: true, fields: {a: ref(gear)}}
    drop: {fields: {a: rarity, b: date}}
    wait: {fields: {a: duration, b: int}}
-- gear.csv --
key,id
sword,7
hatchet,8
-- migrations/0001_rename.yaml --
steps: [{rename: gear/axe, to: gear/hatchet}]
`
	for _, c := range [][2]string{
		{"a,b,kind\nsword,1,\n7,1,\n", `up.csv:3: cell A3: duplicate key "up/7/1" (first at up.csv:2, as "up/sword/1"): both mean the same a and b`},
		{"a,b,kind\nsword,1,\ngear/SWORD,1,\n", "cell A3: duplicate key"},
		{"a,b,kind\nhatchet,1,\naxe,1,\n", "cell A3: duplicate key"},
		{"a,b:int,kind\nsword,1,\nsword,01,\n", "cell B3: duplicate key"},
		{"a,b,kind\nsword,1,\nsword,1.0,\n", "cell B3: duplicate key"},
		{"a,b,kind\nrare,2026-01-02,drop\nblue,2026-01-02,drop\n", "cell A3: duplicate key"},
		{"a,b,kind\nrare,2026-01-02,drop\n5,2026-01-02,drop\n", "cell A3: duplicate key"},
		{"a,b,kind\nrare,2026-01-02,drop\nrare,2026/1/2,drop\n", "duplicate key"},
		{"a,b,kind\n90s,1,wait\n1m30s,1,wait\n", "cell A3: duplicate key"},
	} {
		t.Run(c[0], func(t *testing.T) {
			f := newFolder(t, project+"-- up.csv --\na,b,kind\nsword,1,\n7,2,\naxe,1,\n")
			f.build()
			f.write("up.csv", c[0])
			f.refused(c[1])
		})
	}
}
