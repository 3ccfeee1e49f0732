package project

import (
	"fmt"
	"strings"
	"testing"
)

func TestMisspeltHeadingComesFirst(t *testing.T) {
	rows := func(format string) (text string) {
		for i := range 30 {
			text += strings.ReplaceAll(format, "N", fmt.Sprint(i)) + "\n"
		}
		return text
	}
	for _, c := range []struct{ file, text, want string }{
		{"ore.csv", "kye,id,price\n" + rows("oreN,N,1"), `ore.csv:1: cell A1: "kye" looks like a misspelling of "key", so the items were named by "id", and 60 other problems follow`},
		{"ore.csv", "kye,price\n" + rows("oreN,1"), `"kye" may be a misspelling of "key"`},
		{"ore.csv", "key,prcie\n" + rows("oreN,1"), `ore.csv:1: cell B1: "prcie" looks like a misspelling of "price", and 30 other`},
		{"ore.yaml", rows("- {key: oreN, prcie: 1}"), `ore.yaml:1: "prcie" looks like a misspelling of "price", and 59 other`},
	} {
		f := newFolder(t, `
sources: [{files: gear.csv, kind: gear}, {files: `+c.file+`, kind: ore}]
translations: [de.csv]
schema: {kinds: {gear: {fields: {from: ref(ore), size: int8}}, ore: {fields: {id: int32, price: int32 required}}}}
-- de.csv --
key,de
`+rows("oreN,Erz")+"-- gear.csv --\nkey,from,size\nodd,,big\n"+rows("gearN,oreN,1"))
		f.write(c.file, c.text)
		f.refused(c.want, "gear.csv:2: cell C2: odd: size")
	}
}
