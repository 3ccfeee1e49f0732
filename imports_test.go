package itemreg_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

const module = "github.com/itemreg/itemreg"

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.Command(testenv.Tool(t, "go"), append([]string{"list"}, args...)...).Output()
	ok(t, err)
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestServersLinkLittle(t *testing.T) {
	allowed := []string{
		"", module, "go.etcd.io/bbolt", "golang.org/x/sys", "golang.org/x/text",
		"github.com/vmihailenco/msgpack/v5", "github.com/vmihailenco/tagparser/v2", // the second is msgpack's own
		"github.com/zeebo/xxh3", "github.com/klauspost/cpuid/v2", // and xxh3's
	}
	for _, linked := range goList(t, "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", ".", "./pack", "./search", "./index", "./archive") {
		if !slices.Contains(allowed, linked) {
			t.Errorf("a server would link %s", linked)
		}
	}
}

func TestFleetLinksNoExpressionEngine(t *testing.T) {
	if slices.Contains(goList(t, "-deps", "./fleet"), module+"/internal/formula") {
		t.Error("a server that follows a fleet would link internal/formula")
	}
}

// layers lists the packages from the top. One may import its own layer and
// those below. A folder stands for everything in it.
var layers = [][]string{
	{"examples"},
	{"cmd", "internal/cli"},
	{"internal/editor", "internal/codegen", "internal/saves"},
	{"internal/author"},
	{"search", "index", "migrate", "fleet"},
	{"pack", "rules", "internal/formula", "internal/release", "internal/lookup"},
	{""},
	{"store", "internal/commit", "internal/relative", "internal/inherit"},
	{"internal/boltfile", "schema", "internal/fieldtype", "sidecar"},
	{"internal/syntax"},
	{"internal/value", "internal/record", "internal/feed"},
	{"strhash", "archive", "internal/words", "internal/language", "internal/syntax/jsonscan"},
	{"internal/quickhash", "internal/diag", "internal/osfile", "internal/git", "internal/testkit", "internal/promise"},
}

func TestImportsPointDown(t *testing.T) {
	layerOf := func(path string) int {
		n := -1
		for i, layer := range layers { // a package that is named overrules the folder above it
			if slices.ContainsFunc(layer, func(dir string) bool {
				return path == module && dir == "" || dir != "" && strings.HasPrefix(path+"/", module+"/"+dir+"/")
			}) {
				n = i
			}
		}
		if n < 0 {
			t.Errorf("%s is in no layer", path)
		}
		return n
	}
	soleImporter := map[string]string{"go.etcd.io/bbolt": "/internal/boltfile", "github.com/expr-lang/expr": "/internal/formula"}
	for _, line := range goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...") {
		paths := strings.Fields(line)
		own := layerOf(paths[0])
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < own {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
			for library, importer := range soleImporter {
				if strings.HasPrefix(imported, library) && paths[0] != module+importer {
					t.Errorf("%s imports %s", paths[0], imported)
				}
			}
		}
	}
}
