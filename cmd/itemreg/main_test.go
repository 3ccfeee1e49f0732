package main

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/itemreg/itemreg/internal/testkit/gittest"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"itemreg": main}) }

// TestScripts runs testdata/*.txtar. Beside the usual commands a script has:
//
//	exits N PROGRAM ARG...   run it and require the exit status N
//	replace FILE OLD NEW     change every OLD in a file, which may be binary
//	shared                   set $DATA to the public test data, or skip
//	git ARG...               run git apart from the user's settings, or skip
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("USER", "tester")
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Values["t"] = env.T()
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits,
			"git":   runGit,
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(ts.ReadFile(args[0]), args[1], args[2])), 0o600))
			},
			"shared": func(ts *testscript.TestScript, _ bool, _ []string) {
				t := ts.Value("t").(testing.TB)
				testenv.Slow(t, "it works through whole public tables")
				ts.Setenv("DATA", testenv.Data(t))
			},
		},
	})
}

func runGit(ts *testscript.TestScript, mustFail bool, args []string) {
	testenv.Tool(ts.Value("t").(testing.TB), "git")
	for _, setting := range gittest.Env() {
		name, value, _ := strings.Cut(setting, "=")
		ts.Setenv(name, value)
	}
	if err := ts.Exec("git", args...); (err != nil) != mustFail {
		ts.Fatalf("git ended with %v", err)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status is %d, want %s", got, args[0])
	}
}
