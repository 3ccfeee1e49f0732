package pack_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/pack"
	"github.com/itemreg/itemreg/strhash"
)

func TestPacksAndSearchRunInWebAssembly(t *testing.T) {
	testenv.Slow(t, "compiles for two more systems")
	goTool, node := testenv.Tool(t, "go"), testenv.Tool(t, "node")
	root := strings.TrimSpace(string(must(exec.Command(goTool, "env", "GOROOT").Output())))
	for system, runner := range map[string][]string{
		"js":     {filepath.Join(root, "lib", "wasm", "wasm_exec_node.js")},
		"wasip1": {"--no-warnings", "--experimental-wasi-unstable-preview1", must(filepath.Abs("testdata/wasm/wasi.js"))},
	} {
		t.Run(system, func(t *testing.T) {
			dir, program := t.TempDir(), filepath.Join(t.TempDir(), "client.wasm")
			build := exec.Command(goTool, "build", "-o", program, "./testdata/wasm")
			build.Env = append(os.Environ(), "GOOS="+system, "GOARCH=wasm")
			if out, err := build.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			s := shop(t, strhash.Hasher{}).Snapshot()
			ok(t, s.Strip(filepath.Join(dir, "items.db")), os.WriteFile(filepath.Join(dir, "items.pack"), must(pack.Marshal(s, nil)), 0o666))
			before := len(must(os.ReadDir(dir)))
			data := must(os.Open(filepath.Join(dir, "items.pack")))
			defer func() { _ = data.Close() }()

			run := exec.Command(node, append(runner, program, "items.db")...)
			run.Dir, run.Stdin, run.Env = dir, data, []string{} // Go's loader has little room for variables
			out, err := run.CombinedOutput()
			const want = "{0 120} {-5000000000 900}\nIron Sword true\n鉄の剣 true\n<nil> 2\ntrue\ntrue\ntrue\ntrue\n"
			if err != nil || !strings.HasPrefix(string(out), want) || !strings.Contains(string(out), "items.db: unsupported operation: WebAssembly cannot open") {
				t.Errorf("%v\n%s", err, out)
			}
			equal(t, len(must(os.ReadDir(dir))), before)
		})
	}
}
