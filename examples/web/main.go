// Web serves a page that loads a pack, applies a patch and searches as you type.
// It needs the TypeScript compiler, tsc, on the PATH.
//
//	go run ./examples/web
//
// It makes the site from the tables in data and the script in page, and prints
// each command that it takes. The site is plain files, so any web server would do.
package main

import (
	"context"
	"embed"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/itemreg/itemreg/internal/cli"
)

//go:embed data page
var sources embed.FS

// commands make the site in the folder page. The layer stands for the next release.
var commands = []string{
	"build",
	"pack ../page/items.pack --target web --keep-names",
	"gen ts --search --target web -o ../page/items.ts",
	"build --layer update",
	"pack next.pack --target web --keep-names",
	"patch ../page/items.pack next.pack -o ../page/update.patch",
}

func main() {
	addr := flag.String("addr", "127.0.0.1:8080", "where to listen")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *addr)
	if stop(); err != nil {
		log.Fatal(err)
	}
}

// run serves until ctx ends.
func run(ctx context.Context, addr string) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	if err != nil {
		return fmt.Errorf("%w: choose another address with -addr", err)
	}
	dir, err := os.MkdirTemp("", "itemreg-web-")
	if err != nil {
		return err
	}
	defer func() { _, _ = os.Chdir(os.TempDir()), os.RemoveAll(dir) }() // Windows cannot remove the current folder
	if err := makeSite(ctx, dir, os.Stdout); err != nil {
		return err
	}
	server := &http.Server{Handler: http.FileServer(http.Dir(filepath.Join(dir, "page"))), ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	fmt.Printf("\nOpen http://%s, and press Ctrl+C to stop.\n", listener.Addr())
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// makeSite writes the sources to an empty folder, and makes the site there. It changes the current folder.
func makeSite(ctx context.Context, dir string, out io.Writer) error {
	if _, err := exec.LookPath("tsc"); err != nil {
		return errors.New("the page is in TypeScript, and tsc is not on the PATH: run npm install -g typescript")
	}
	if err := errors.Join(os.CopyFS(dir, sources), os.Chdir(filepath.Join(dir, "data"))); err != nil {
		return err
	}
	for _, command := range commands {
		_, _ = fmt.Fprintln(out, "$ itemreg", command)
		if cli.Main(append(strings.Fields(command), "--db", "items.db"), nil, out, out) != 0 { // whatever ITEMREG_DB says
			return fmt.Errorf("itemreg %s failed", command)
		}
	}
	_, _ = fmt.Fprintln(out, "$ tsc -p ../page")
	tsc := exec.CommandContext(ctx, "tsc", "-p", "../page")
	tsc.Stdout, tsc.Stderr = out, out
	return tsc.Run()
}
