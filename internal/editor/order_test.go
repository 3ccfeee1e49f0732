package editor

import "testing"

func TestAnOrderedKindIsListedInItsOrder(t *testing.T) {
	s := serve(t, build(t, projectDir(t,
		"itemreg.yaml", "sources: [{files: shop.csv, kind: shop}]\nschema: {kinds: {shop: {ordered: true, fields: {lasts: duration}}}}\n",
		"shop.csv", "key,lasts\nmilk,9h\nbread,2d\napple,10h\n")), Options{})
	s.call(200, "GET /items?kind=shop&limit=1", "").has("items[0].name", `"milk"`, "total", "3")
	s.call(200, "GET /names?kind=shop&where=lasts>'9h'", "").has("names", `["bread","apple"]`)
}
