package fleettest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/itemreg/itemreg/internal/cli"
	"github.com/itemreg/itemreg/internal/codegen"
	"github.com/itemreg/itemreg/internal/testkit/expect"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
	"github.com/itemreg/itemreg/strhash"
)

var ok = expect.OK

// What the target of testdata/secrets.txtar leaves out. Each is one word, so that generated names hold it too.
// The file starts with the items that the target keeps.
var (
	secretNames = strings.Fields("hushsword hushhelm hushloot hushbase hushformer hushretired hushmissing hushfreed")
	secretWords = strings.Fields(`hushlabel hushlanguage hushlore hushtag hushkind hushabstract hushfield hushpart hushinherited
		hushenum hushvalue hushtier hushspelling hushflag hushkey hushunion hushcase hushamount hushrecord hushdefault
		hushrule hushdescription hushmigration hushfolder hushlayer 7770003 7770001 7770002`)
)

// A needle is one form of something that is left out.
type needle struct{ secret, form, text string }

func needlesOf(hasher strhash.Hasher) (needles []needle) {
	for _, word := range slices.Concat(secretNames, secretWords) {
		needles = append(needles, needle{word, "text", word})
	}
	for _, name := range secretNames {
		numbers := []uint64{uint64(hasher.Sum(name))}
		if hasher.Bits() == 32 {
			numbers = append(numbers, hasher.Fingerprint(name))
		}
		for _, n := range numbers {
			big, little := string(binary.BigEndian.AppendUint64(nil, n)), string(binary.LittleEndian.AppendUint64(nil, n))
			if n>>32 == 0 {
				big, little = big[4:], little[:4]
			}
			needles = append(needles, needle{name, "big-endian", big}, needle{name, "little-endian", little},
				needle{name, "hex", fmt.Sprintf("%x", n)}, needle{name, "decimal", fmt.Sprint(n)})
		}
	}
	return needles
}

// search returns the needles in data, text in any letter case.
func search(data []byte, needles []needle) (found []needle) {
	lower := bytes.ToLower(data)
	for _, n := range needles {
		if bytes.Contains(data, []byte(n.text)) || !strings.HasSuffix(n.form, "endian") && bytes.Contains(lower, []byte(n.text)) {
			found = append(found, n)
		}
	}
	return found
}

func run(t *testing.T, args ...string) string {
	t.Helper()
	var out bytes.Buffer
	if status := cli.Main(args, nil, &out, &out); status != 0 {
		t.Fatalf("%q: exit status %d: %s", args, status, &out)
	}
	return out.String()
}

// unzipped returns the names and the content of all parts of a ZIP archive, or else data.
func unzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	if !bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return data
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	ok(t, err)
	var all []byte
	for _, part := range archive.File {
		r, err := part.Open()
		ok(t, err)
		content, err := io.ReadAll(r)
		ok(t, err)
		all = append(append(all, part.Name...), content...)
	}
	return all
}

// makeAll runs every command that makes a file, in the folder out, and returns the files by name.
func makeAll(t *testing.T, url, channel string, flags ...string) map[string][]byte {
	t.Helper()
	commands := [][]string{
		{"pack", "out/little.pack"}, {"pack", "out/big.pack", "--endian", "big"}, {"pack", "out/named.pack", "--keep-names"},
		{"strip", "out/release.db"}, {"fleet", "publish", channel, "--server", url},
	}
	for _, format := range []string{"json", "jsonl", "yaml", "csv", "tsv", "xlsx"} {
		commands = append(commands, []string{"export", "out/items." + format})
	}
	for _, lang := range codegen.Languages() {
		commands = append(commands, []string{"gen", lang, "-o", "out/gen." + lang})
	}
	for _, command := range commands {
		run(t, append(command, flags...)...)
	}
	files := map[string][]byte{"fleet object": unzipped(t, published(t, url, channel))}
	paths, err := filepath.Glob("out/*")
	ok(t, err)
	for _, path := range paths {
		if !strings.HasSuffix(path, ".lock") {
			files[filepath.Base(path)], err = os.ReadFile(path)
			ok(t, err)
		}
	}
	return files
}

// published returns the one object of a channel, as NATS has it.
func published(t *testing.T, url, channel string) []byte {
	t.Helper()
	conn, err := nats.Connect(url)
	ok(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	ok(t, err)
	for bucket := range js.ObjectStores(t.Context()).Status() {
		store, err := js.ObjectStore(t.Context(), bucket.Bucket())
		ok(t, err)
		objects, err := store.List(t.Context())
		ok(t, err)
		for _, object := range objects {
			if strings.HasPrefix(object.Name, channel+"/") {
				data, err := store.GetBytes(t.Context(), object.Name)
				ok(t, err)
				return data
			}
		}
	}
	t.Fatalf("the channel %s has no object", channel)
	return nil
}

func TestTargetLeavesNoTraceInAnyFile(t *testing.T) {
	project, err := txtar.ParseFile("testdata/secrets.txtar")
	ok(t, err)
	for _, hasher := range []strhash.Hasher{{Algorithm: strhash.XXH3}, {Algorithm: strhash.FNV1a}} {
		t.Run(hasher.Algorithm.String(), func(t *testing.T) {
			cluster, err := natstest.Start(t.TempDir(), 1, func(*server.Options) {})
			ok(t, err)
			defer cluster.Close()
			t.Chdir(t.TempDir())
			t.Setenv("ITEMREG_DB", "items.db")
			fill := strings.NewReplacer("ALGORITHM", hasher.Algorithm.String(), "DECIMAL_HASH", fmt.Sprint(uint64(hasher.Sum("hushsword"))))
			for _, f := range project.Files {
				ok(t, os.MkdirAll(filepath.Dir(f.Name), 0o700), os.WriteFile(f.Name, []byte(fill.Replace(string(f.Data))), 0o600))
			}
			ok(t, os.Mkdir("out", 0o700))
			run(t, "build", "--layer", "hushlayer")
			run(t, "set", "sword", "hushfield=1") // so that the registry has a history

			// Without the target, the search finds every secret, in every form, and something in every file.
			needles, seen := needlesOf(hasher), map[string]bool{}
			whole := makeAll(t, cluster.URL(), "whole")
			for name, data := range whole {
				found := search(unzipped(t, data), needles)
				if len(found) == 0 {
					t.Errorf("without the target, the search finds nothing in %s", name)
				}
				for _, n := range found {
					seen[n.secret], seen[n.form] = true, true
				}
			}
			for _, n := range needles {
				if !seen[n.secret] || !seen[n.form] {
					t.Errorf("without the target, the search misses %s, or all that is %s", n.secret, n.form)
				}
			}

			// The target's files replace those, so whatever a writer kept of an earlier file would show.
			client := makeAll(t, cluster.URL(), "client", "--target", "client")
			expect.Equal(t, slices.Sorted(maps.Keys(client)), slices.Sorted(maps.Keys(whole)))
			for name, data := range client {
				for _, n := range search(unzipped(t, data), needles) {
					t.Errorf("%s has %s (%s)", name, n.secret, n.form)
				}
			}
			for name, data := range makeAll(t, cluster.URL(), "again", "--target", "client") {
				if !bytes.Equal(data, client[name]) {
					t.Errorf("%s differs from run to run", name)
				}
			}

			run(t, "import", "out/items.json", "--db", "imported.db")
			for _, db := range []string{"out/little.pack", "out/named.pack", "out/release.db", "imported.db"} {
				run(t, "check", "--db", db)
				got := run(t, "export", "-", "--format", "jsonl", "--items-only", "--resolved", "--db", db)
				expect.Equal(t, got, string(project.Comment))
				if got := run(t, "get", "blade", "--db", db); !strings.Contains(got, "sword") {
					t.Errorf("in %s an old name gives %s", db, got)
				}
			}
		})
	}
}
