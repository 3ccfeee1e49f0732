package clients_test

// A change is a release after testdata/old.yaml. The values that old code can hold mean the same in
// it, so a reader is right if it gives what it gave for the old release.
type change struct {
	name     string
	replace  []string // pairs of old and new text
	findings string   // each kind and place, with ? before a latent one
	wrong    string   // the readers that misread or refuse it
	cpp      string   // "refuses" or "misreads", where the message says which
	means    []string // pairs of what a reader gave, and what it would have to give now
}

const (
	all   = "cpp cs go ts"
	notGo = "cpp cs ts" // Go's enums are text, and take any
)

var changes = []change{
	{name: "nothing"},
	{name: "a new field", replace: []string{"icon: string", "icon: string\n          glow: bool = true"}},
	{name: "a new kind", replace: []string{"      shop:", "      pet: {fields: {age: uint8}}\n      shop:", "# more", "- {name: cat, kind: pet, fields: {age: 3}}"}},
	{name: "a new heir", replace: []string{"      shop:", "      food: {extends: goods}\n      shop:", "# more", "- {name: pie, kind: food, fields: {weight: 1}}"}},
	{name: "a new item", replace: []string{"# more", "- {name: tin, kind: goods, fields: {rarity: relic, weight: 1}}"}},
	{name: "a narrower range", replace: []string{"0..5000", "5..1000"}},
	{name: "a wider range in the same type", replace: []string{"0..5000", "0..65535", "# more", "- {name: tin, kind: goods, fields: {price: 65535, weight: 1}}"}},
	{name: "a narrower type", replace: []string{"amount: uint16", "amount: uint8"}},
	{name: "a wider type with the same range", replace: []string{"price: uint16", "price: int64"}},
	{name: "text becomes an enum", replace: []string{"icon: string", "icon: enum(gem, ore)"}},
	{name: "optional becomes required", replace: []string{"slot: uint8", "slot: uint8 required"}},
	{name: "an enum in another order", replace: []string{"[fire, frost]", "[frost, fire]"}},
	{name: "an unused value goes", replace: []string{", relic: 9", ""}},
	{name: "a field that no item had goes", replace: []string{"          spare: string\n", ""}},
	{name: "types get other names", replace: []string{"part", "piece", "effect:", "boon:", "<effect>", "<boon>"}},
	{name: "a shared field moves into a kind", replace: []string{"    fields: {id: uint32 id}\n", "", "{price: uint16", "{id: uint32 id, price: uint16"}},
	{name: "an item is renamed", replace: []string{"name: second", "name: middle", "  schema:", "  redirects: {second: middle}\n  schema:"}},
	{name: "a field is renamed and kept", replace: []string{"slot: uint8", "slot: uint8, place: uint8", "slot: 1", "slot: 1, place: 1"}},

	{name: "a value that is only declared", replace: []string{"relic: 9", "relic: 9, epic: 7"}, findings: "?new-value goods.rarity"},
	{name: "a flag and key that are only declared", replace: []string{"[fire, frost]", "[fire, frost, acid]"}, findings: "?new-value weapon.elements, ?new-value weapon.resists(keys)"},
	{name: "a case that is only declared", replace: []string{"        buff:", "        stun: {}\n        buff:"}, findings: "?new-value weapon.effects"},
	{name: "a wider type whose values still fit", replace: []string{"uint16 0..5000", "uint32"}, findings: "?type-changed goods.price"},
	{name: "a date becomes a datetime at midnight", replace: []string{"since: date", "since: datetime"}, findings: "?type-changed weapon.since"},
	{name: "whole floats", replace: []string{"slot: uint8", "slot: float64"}, findings: "?type-changed shop.slot"},
	{name: "optional, but all have it", replace: []string{"float32 required", "float32"}, findings: "?field-absent goods.weight"},
	{name: "an unused number changes", replace: []string{"relic: 9", "relic: 8"}, findings: "?renumbered goods.rarity"},
	{name: "no longer single, but still one", replace: []string{"single: true, ", ""}, findings: "?kind-not-single settings"},
	{name: "a wider reference", replace: []string{"ref(weapon)", "ref"}, findings: "?ref-widened weapon.upgrade"},

	{name: "a field is renamed", replace: []string{"price", "cost"}, findings: "field-renamed goods.price, field-renamed weapon.price", wrong: all},
	{name: "a field is renamed in its letter case", replace: []string{"icon", "Icon"}, findings: "field-renamed weapon.icon", wrong: notGo},
	{name: "a field is renamed and left declared", replace: []string{"slot:", "place:", "place: uint8", "slot: uint8, place: uint8"}, findings: "field-renamed shop.slot", wrong: all},
	{name: "a reference is renamed", replace: []string{"upgrade", "next"}, findings: "field-renamed weapon.upgrade", wrong: all},
	{name: "a field goes", replace: []string{"          icon: string\n", "", "    icon: gem\n", ""}, findings: "field-removed weapon.icon", wrong: all},
	{name: "a record goes", replace: []string{"          recipe: list<part>\n", "", "    recipe: [{item: ore, count: 3}]\n", ""}, findings: "field-removed weapon.recipe", wrong: all},
	{name: "a required field of an empty kind goes", replace: []string{"code: string required", "text: string"}, findings: "field-removed event.code", wrong: "go"},
	{name: "a nested field is renamed", replace: []string{"count", "n"}, findings: "field-renamed weapon.recipe.count", wrong: all},
	{name: "a field of a case is renamed", replace: []string{"amount", "hp"}, findings: "field-renamed weapon.effects(heal).amount", wrong: all},
	{name: "a required field is absent", replace: []string{"float32 required", "float32", ", weight: 0.5", ""}, findings: "field-absent goods.weight", wrong: all},
	{name: "a default goes", replace: []string{"uint8 = 20", "uint8"}, findings: "field-absent goods.stack, field-absent weapon.stack", wrong: all},
	{name: "too large", replace: []string{"uint16 0..5000", "uint32", "price: 900", "price: 65536"}, findings: "type-changed goods.price", wrong: all},
	{name: "negative", replace: []string{"slot: uint8", "slot: int8", "slot: 2", "slot: -1"}, findings: "type-changed shop.slot", wrong: all},
	{name: "too small in a map", replace: []string{"element, int8", "element, int16", "frost: -2", "frost: -129"}, findings: "type-changed weapon.resists", wrong: all},
	{name: "a fraction", replace: []string{"slot: uint8", "slot: float32", "slot: 2", "slot: 2.5"}, findings: "type-changed shop.slot", wrong: all},
	{name: "too large a float", replace: []string{"float32", "float64", "weight: 0.5", "weight: 1.0e+39"}, findings: "type-changed goods.weight", wrong: all},
	{name: "a number becomes text", replace: []string{"level: uint8", "level: string", "level: 60", `level: "60"`}, findings: "type-changed settings.level", wrong: all},
	{name: "text becomes a reference", replace: []string{"icon: string", "icon: ref"}, findings: "type-changed weapon.icon", wrong: all},
	{name: "a reference becomes text", replace: []string{"ref(weapon)", "string"}, findings: "type-changed weapon.upgrade", wrong: notGo},
	{name: "any becomes a reference", replace: []string{"extra: any", "extra: ref"}, findings: "type-changed weapon.extra", wrong: all},
	{name: "text becomes a list", replace: []string{"icon: string", "icon: list<string>", "icon: gem", "icon: [gem]"}, findings: "type-changed weapon.icon", wrong: all},
	{name: "a date gets a time of day", replace: []string{"since: date", "since: datetime", "2026-01-02", "2026-01-02T10:00:00Z"}, findings: "type-changed weapon.since", wrong: "cpp", cpp: "refuses",
		means: []string{"02T00:", "02T10:", "2026 00:", "2026 10:", "2026 12:", "2026 10:"}},
	{name: "a reference becomes a number", replace: []string{"ref(weapon)", "int32", "upgrade: axe", "upgrade: 1"}, findings: "type-changed weapon.upgrade", wrong: all, cpp: "misreads"},
	{name: "a date becomes text", replace: []string{"since: date", "since: string", "2026-01-02", "soon"}, findings: "type-changed weapon.since", wrong: all},
	{name: "a duration becomes a number", replace: []string{"lasts: duration", "lasts: uint8", "90s", "90"}, findings: "type-changed weapon.effects(buff).lasts", wrong: all},
	{name: "too large a key", replace: []string{"map<uint8", "map<uint16", `"1": 50`, `"256": 50`}, findings: "type-changed weapon.costs(keys)", wrong: all},
	{name: "a union's tag is renamed", replace: []string{"        heal:", "        $tag: sort\n        heal:", "type: ", "sort: "}, findings: "type-changed weapon.effects", wrong: all},
	{name: "a new value", replace: []string{"relic: 9", "relic: 9, epic: 7", "# more", "- {name: tin, kind: goods, fields: {rarity: epic, weight: 1}}"},
		findings: "new-value goods.rarity", wrong: notGo},
	{name: "a new heir with another type", replace: []string{"      shop:", "      food: {extends: goods, fields: {weight: string required}}\n      shop:",
		"# more", "- {name: pie, kind: food, fields: {weight: light}}"}, findings: "type-changed goods.weight", wrong: "go"},
	{name: "a value is renamed", replace: []string{"rare", "fine"}, findings: "new-value goods.rarity", wrong: all},
	{name: "a new flag", replace: []string{"[fire, frost]", "[fire, frost, acid]", "[fire]", "[fire, acid]"},
		findings: "new-value weapon.elements, ?new-value weapon.resists(keys)", wrong: all},
	{name: "a new key", replace: []string{"[fire, frost]", "[fire, frost, acid]", "# more", "- {name: bow, kind: weapon, fields: {weight: 1, resists: {acid: 1}}}"},
		findings: "new-value weapon.resists(keys), ?new-value weapon.elements", wrong: notGo},
	{name: "a new case", replace: []string{"        buff:", "        stun: {}\n        buff:", "# more", "- {name: bow, kind: weapon, fields: {weight: 1, effects: [{type: stun}]}}"},
		findings: "new-value weapon.effects", wrong: all},
	{name: "a number changes", replace: []string{"rare: 5", "rare: 6"}, findings: "renumbered goods.rarity", wrong: all, means: []string{"are=5", "are=6"}},
	{name: "a reference to another kind", replace: []string{"ref(weapon)", "ref", "upgrade: axe", "upgrade: ore"}, findings: "ref-widened weapon.upgrade", wrong: all},
	{name: "a kind is renamed", replace: []string{"shop", "store"}, findings: "kind-renamed shop", wrong: all},
	{name: "a kind goes", replace: []string{"      settings:", "      #", "- {name: rules", "#"}, findings: "kind-removed settings", wrong: all},
	{name: "an empty kind goes", replace: []string{"      event:", "      #"}, findings: "kind-removed event", wrong: "go"},
	{name: "a kind no longer extends", replace: []string{"        extends: goods\n        fields:\n",
		"        fields:\n          price: uint16\n          rarity: rarity\n          weight: float32 required\n          stack: uint8 = 20\n"}, findings: "kind-detached weapon", wrong: "go"},
	{name: "two of a single kind", replace: []string{"single: true, ", "", "# more", "- {name: hard, kind: settings, fields: {level: 99}}"}, findings: "kind-not-single settings", wrong: all},
	{name: "a kind loses its order", replace: []string{"ordered: true, ", ""}, findings: "kind-not-ordered shop", wrong: all},
	{name: "an item is retired", replace: []string{"- {name: second", "#", "  schema:", "  retired: [second]\n  schema:"}, findings: "item-gone shop", wrong: all},
	{name: "an item changes its kind", replace: []string{"second, kind: shop, fields: {slot: 2}", "second, kind: event, fields: {code: x}"}, findings: "item-kind shop", wrong: all},
	{name: "a name goes to another item", replace: []string{"name: second", "name: middle", "name: third", "name: second", "  schema:", "  redirects: {third: second}\n" +
		"  migrations: [{version: 1, moves: [{step: rename, from: second, to: middle}, {step: free, from: second}, {step: rename, from: third, to: second}]}]\n  schema:"},
		findings: "item-repointed shop", wrong: all},
	{name: "an id changes", replace: []string{"id: 3\n", "id: 30\n"}, findings: "item-id weapon", wrong: all},
	{name: "another algorithm", replace: []string{"xxh3", "fnv1a64"}, findings: "client-hash", wrong: all},
}
