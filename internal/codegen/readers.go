package codegen

import (
	"bytes"
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/itemreg/itemreg/schema"
)

// readers holds the parts of the C++, C# and TypeScript pack readers that
// don't depend on the schema. A line @TYPES@ is where the rest goes.
//
//go:embed readers
var readers embed.FS

// readerNames are the top-level names that the readers have.
var readerNames = strings.Fields("HashName PackDecoder PackException PackFile PackHasher PackItem PackMessage PackStatus PackType PackValue")

// xxh3Secret is XXH3's default secret, as little-endian words.
var xxh3Secret = strings.Fields(`
	0xbe4ba423396cfeb8, 0x1cad21f72c81017c, 0xdb979083e96dd4de, 0x1f67b3b7a4a44072,
	0x78e5c0cc4ee679cb, 0x2172ffcc7dd05a82, 0x8e2443f7744608b8, 0x4c263a81e69035e0,
	0xcb00c391bb52283c, 0xa32e531b8b65d088, 0x4ef90da297486471, 0xd8acdea946ef1938,
	0x3f349ce33f76faa8, 0x1d4f0bc7c7bbdcf9, 0x3159b4cd4be0518a, 0x647378d9c97e9fc8,
	0xc3ebd33483acc5ea, 0xeb6313faffa081c5, 0x49daf0b751dd0d17, 0x9e68d429265516d3,
	0xfca1477d58be162b, 0xce31d07ad1b8f88f, 0x280416958f3acb45, 0x7e404bbbcafbd7af,`)

// include writes a file of [readers] after a blank line, calling types at @TYPES@ and replacing the pairs of renames.
func (w *writer) include(name string, types func(), renames ...string) {
	text, _ := readers.ReadFile("readers/" + name) // the names are constants, and tests include each
	fill := strings.NewReplacer(append([]string{"@ALGORITHM@", w.Hasher.Algorithm.String(), "@FOLDED@", strconv.FormatBool(!w.Hasher.CaseSensitive)}, renames...)...)
	if w.uses[schema.Text] {
		text = bytes.ReplaceAll(text, []byte("@TEXT@"), []byte(w.textType()))
	}
	w.blank()
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimRight(line, "\r\n"); line {
		case "":
			w.blank()
		case "@TYPES@":
			types()
		case "@SECRET@":
			for words := range slices.Chunk(xxh3Secret, 4) {
				w.linef("        %s", strings.Join(words, " "))
			}
		default:
			w.linef("%s", fill.Replace(line))
		}
	}
}

// includeIf writes a part of the readers that only some schemas need.
func (w *writer) includeIf(needed bool, name string) {
	if needed {
		w.include(name, nil)
	}
}

// plainInLiteral reports whether a character can stand as itself in a string of either language.
func plainInLiteral(c rune) bool { return c >= ' ' && c <= '~' && !strings.ContainsRune(`"\?`, c) }

// cppText returns the initializer of a std::string_view, whatever the source's encoding is taken for.
func cppText(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if plainInLiteral(rune(c)) {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	return fmt.Sprintf(`{"%s", %d}`, b.String(), len(text))
}

func csharpText(text string) string {
	var b strings.Builder
	for _, c := range utf16.Encode([]rune(text)) {
		if plainInLiteral(rune(c)) {
			b.WriteRune(rune(c))
		} else {
			fmt.Fprintf(&b, `\u%04x`, c)
		}
	}
	return `"` + b.String() + `"`
}
