package cli

import (
	"bufio"
	"bytes"
	"encoding"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/promise"
	"github.com/itemreg/itemreg/internal/release/diff"
	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/internal/testkit/natstest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
	"github.com/itemreg/itemreg/internal/testkit/xlsxtest"
)

// TestJSONKeysStay runs each command of testdata/json.txtar with --json. It goes by the Go
// value that is printed, so it also sees the keys of empty lists and those that are omitted.
func TestJSONKeysStay(t *testing.T) {
	record := filepath.Join(testenv.Root(), "internal", "promise", "testdata", "json.txt")
	script, err := txtar.ParseFile("testdata/json.txtar")
	must(t, err)
	repo := gittest.New(t)
	for _, f := range script.Files {
		if filepath.Ext(f.Name) == ".xlsx" {
			f.Data = xlsxtest.Book(nil, xlsxtest.Sheet{Name: "Items", Rows: strings.TrimSpace(string(f.Data))})
		}
		repo.Write(f.Name, string(f.Data))
	}
	repo.Commit()
	t.Chdir(repo.Dir)
	cluster, err := natstest.Start(t.TempDir(), 1, nil)
	must(t, err)
	defer cluster.Close()
	t.Setenv("NATS_URL", cluster.URL())
	t.Setenv("ITEMREG_DB", "")

	keys := jsonKeys{t: t}
	for line := range strings.Lines(string(script.Comment)) {
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case words[0] == "cp":
			data, err := os.ReadFile(words[1])
			must(t, errors.Join(err, os.WriteFile(words[2], []byte(strings.NewReplacer(words[3:]...).Replace(string(data))), 0o600)))
		case words[0] == "!":
			keys.run(words[1:], io.Discard, 1, " (failure)")
		default:
			keys.run(words, io.Discard, 0, "")
		}
	}
	// These two run until they are stopped: the editor by an output that is closed.
	_, closed := io.Pipe()
	must(t, closed.Close())
	keys.run([]string{"edit", "--addr", "127.0.0.1:0"}, closed, 1, "")
	keys.app("build --watch (failure)", io.Discard, io.Discard).printReport(project.Report{Err: project.ErrHeld}, "")

	keys.requireAll(keys.app("", io.Discard, io.Discard).root())
	promise.Hold(t, record, keys.lines)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// jsonKeys gathers lines such as "build: .warnings[].line integer".
type jsonKeys struct {
	t        *testing.T
	lines    []string
	commands []string
}

// modes are the flags that make a command print another value.
var modes = []string{"--against", "--counts", "--explain", "--layers", "--own", "--table", "--textconv"}

func (k *jsonKeys) app(label string, stdout, stderr io.Writer) *app {
	return &app{
		stdin: strings.NewReader(""), stdout: bufio.NewWriter(stdout), stderr: stderr, json: true,
		onJSON: func(v any) { k.walk(label+": ", "", reflect.TypeOf(v), reflect.ValueOf(v)) },
	}
}

func (k *jsonKeys) run(args []string, stdout io.Writer, status int, suffix string) {
	cmd, _, err := k.app("", io.Discard, io.Discard).root().Find(args)
	must(k.t, err)
	label := strings.TrimPrefix(cmd.CommandPath(), "itemreg ")
	for _, mode := range modes {
		if slices.Contains(args, mode) {
			label += " " + mode
		}
	}
	var stderr bytes.Buffer
	before := len(k.lines)
	if got := k.app(label+suffix, stdout, &stderr).run(append(args, "--json")); got != status || len(k.lines) == before {
		k.t.Fatalf("%v ended with %d, or printed no JSON:\n%s", args, got, &stderr)
	}
	k.commands = append(k.commands, cmd.CommandPath())
}

func (k *jsonKeys) requireAll(cmd *cobra.Command) {
	if cmd.Name() == "completion" {
		return
	}
	if !cmd.HasSubCommands() && !slices.Contains(k.commands, cmd.CommandPath()) {
		k.t.Errorf("the JSON of %s is not recorded: run it in testdata/json.txtar", cmd.CommandPath())
	}
	for _, sub := range cmd.Commands() {
		k.requireAll(sub)
	}
}

// walk notes the type of each single value at or below a path. v is not valid where there is only a type to go by.
func (k *jsonKeys) walk(label, path string, t reflect.Type, v reflect.Value) {
	note := func(sort string) { k.lines = append(k.lines, label+path+" "+sort) }
	is := reflect.PointerTo(t).Implements
	switch kind := t.Kind(); {
	case kind == reflect.Pointer:
		if v.IsValid() {
			v = v.Elem()
		}
		k.walk(label, path, t.Elem(), v)
	case kind == reflect.Interface:
		if v.IsValid() && !v.IsNil() {
			k.walk(label, path, v.Elem().Type(), v.Elem())
		}
	case t == reflect.TypeFor[json.RawMessage](), t == reflect.TypeFor[diff.Value](), t == reflect.TypeFor[usersValue]():
		note("any")
	case t == reflect.TypeFor[time.Time]():
		note("time")
	case is(reflect.TypeFor[json.Marshaler]()):
		if v.IsValid() {
			own := reflect.ValueOf(k.asWritten(v))
			k.walk(label, path, own.Type(), own)
		}
	case kind == reflect.String, is(reflect.TypeFor[encoding.TextMarshaler]()):
		note("string")
	case kind == reflect.Bool:
		note("boolean")
	case reflect.Zero(t).CanFloat():
		note("number")
	case reflect.Zero(t).CanInt(), reflect.Zero(t).CanUint():
		note("integer")
	case kind == reflect.Slice, kind == reflect.Array:
		if k.walk(label, path+"[]", t.Elem(), reflect.Value{}); v.IsValid() {
			for _, entry := range v.Seq2() {
				k.walk(label, path+"[]", t.Elem(), entry)
			}
		}
	case kind == reflect.Map:
		if t.Elem().Kind() != reflect.Interface && strings.Contains(path, ".") { // its keys are users' words
			k.walk(label, path+".*", t.Elem(), reflect.Value{})
		} else if v.IsValid() {
			for key, entry := range v.Seq2() {
				k.walk(label, path+"."+key.String(), t.Elem(), entry)
			}
		}
	default:
		for _, f := range reflect.VisibleFields(t) {
			name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
			if f.Anonymous || !f.IsExported() || name == "-" {
				continue
			} else if name == "" {
				k.t.Errorf("%s%s: %s.%s has no JSON name", label, path, t, f.Name)
			}
			var inner reflect.Value
			if v.IsValid() {
				inner, _ = v.FieldByIndexErr(f.Index) // not valid under a nil pointer
			}
			k.walk(label, path+"."+name, f.Type, inner)
		}
	}
}

// A usersValue stands for data whose keys and types are the user's.
type usersValue struct{}

// asWritten returns what a value that writes its own JSON, such as an item, writes.
func (k *jsonKeys) asWritten(v reflect.Value) (own map[string]any) {
	if v.CanAddr() {
		v = v.Addr()
	}
	text, err := json.Marshal(v.Interface())
	must(k.t, errors.Join(err, json.Unmarshal(text, &own)))
	return withoutUsersValues(own)
}

func withoutUsersValues(object map[string]any) map[string]any {
	for key, v := range object {
		if _, isMap := v.(map[string]any); isMap {
			object[key] = map[string]usersValue{}
		}
		switch key {
		case "old", "new":
			object[key] = usersValue{}
		case "$layers":
			for _, layer := range v.([]any) {
				withoutUsersValues(layer.(map[string]any))
			}
		}
	}
	return object
}
