package namelist

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func TestListsOfShippedGames(t *testing.T) {
	for _, c := range []struct {
		file, hasher string
		right        int
		wrong        []string
	}{
		{"botw-crc32/zelda-botw.hashes.csv", "crc32 case-sensitive", 45_051, []string{"dummy"}},
		{"cdtb-fnv1a/hashes.binfields.txt", "fnv1a", 5_681, nil},
		{"cdtb-fnv1a/hashes.bintypes.txt", "fnv1a", 2_354, nil},
		{"cdtb-fnv1a/hashes.binhashes.txt", "fnv1a", 28_201, []string{"Duo_Recall_Unto", "Mystic_Dody", "Spell2U"}},
	} {
		data, err := os.ReadFile(testenv.Data(t, "hashes", c.file))
		if err != nil {
			t.Fatal(err)
		}
		list, err := Read(strings.NewReader(string(data)))
		if err != nil {
			t.Fatal(err)
		}
		h, ok := list.Hasher()
		entries, problems := list.Hashed(h)
		names := func(p Problem, name string) bool { return strings.HasPrefix(p.Message, `"`+name+`" hashes to`) }
		if !ok || h.String() != c.hasher || len(entries) != c.right || !slices.EqualFunc(problems, c.wrong, names) {
			t.Errorf("%s: hasher %v, %d right, problems %.200v", c.file, h, len(entries), problems)
		}
	}
}
