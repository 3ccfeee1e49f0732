package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/author/project"
	"github.com/itemreg/itemreg/internal/diag/numeral"
	"github.com/itemreg/itemreg/internal/editor"
)

func init() { register(groupItems, editCommand) }

const defaultEditorAddr = "127.0.0.1:7410"

func editCommand(a *app) *cobra.Command {
	var addr string
	var opts editor.Options
	cmd := &cobra.Command{
		Use:   "edit",
		Short: "Serve the web editor and its HTTP API",
		Long: `Serve the web editor and its HTTP API until Ctrl-C. Servers and other commands can use the
registry meanwhile. One that is built from sources is built again whenever they are saved.

An address that other machines can reach needs a token. If you give none, one is made up and
printed as part of the address to open.`,
		Example: `  itemreg edit
  itemreg edit --read-only --db release/items.db
  ITEMREG_TOKEN=$(cat token.txt) itemreg edit --addr 0.0.0.0:7410`,
		Args: argCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, _, err := net.SplitHostPort(addr); err != nil {
				return usagef("--addr is %q, and must be HOST:PORT, such as %s", addr, defaultEditorAddr)
			}
			opts.Token = editorToken(addr, cmp.Or(opts.Token, os.Getenv("ITEMREG_TOKEN")))
			if strings.ContainsFunc(opts.Token, func(c rune) bool { return c <= ' ' || c > '~' }) {
				return usagef("the token must be ASCII, with no spaces")
			}
			r, err := a.openForEditor(&opts)
			if err != nil {
				return err
			}
			l, err := net.Listen("tcp", addr)
			if err != nil && !cmd.Flags().Changed("addr") {
				l, err = net.Listen("tcp", "127.0.0.1:0") // another editor has the usual port
			}
			if err != nil {
				return fmt.Errorf("%w: choose another address with --addr", err)
			}
			ctx, stop := untilInterrupted()
			defer stop()
			if address := editorURL(l.Addr().(*net.TCPAddr), opts.Token); a.json {
				_ = a.printJSONLine(map[string]string{"url": address}) // Flush reports the error
			} else {
				a.printf("The editor of %s (%s) is at %s\n", a.db(), numeral.Count(r.Snapshot().Len(), "item"), address)
				defer a.warnf("Stopped.")
			}
			if err := a.stdout.Flush(); err != nil {
				return errors.Join(err, l.Close())
			}
			opts.Report = func(r project.Report) {
				if r.Err != nil {
					a.printError(listed(r.Err, "the registry keeps its last good data"))
				}
			}
			return editor.New(r, a.db(), opts).Serve(ctx, l)
		},
	}
	cmd.Flags().StringVar(&addr, "addr", defaultEditorAddr, "the `HOST:PORT` to listen on")
	cmd.Flags().BoolVar(&opts.ReadOnly, "read-only", false, "refuse every change")
	cmd.Flags().StringVar(&opts.Token, "token", "", "the `SECRET` that clients must send (default $ITEMREG_TOKEN)")
	return cmd
}

// openForEditor opens the registry. In a fresh checkout of a project it builds it first.
func (a *app) openForEditor(opts *editor.Options) (*itemreg.Registry, error) {
	if opts.ReadOnly {
		return a.readChosen()
	}
	if _, err := os.Stat(a.db()); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(project.FileName); err == nil {
			if _, _, err := a.build("", a.db(), project.BuildOptions{}); err != nil {
				return nil, err
			}
		}
	}
	return a.open(a.db(), itemreg.Options{})
}

// editorToken makes up a token where one is needed and none is given.
func editorToken(addr, given string) string {
	if given == "" && !editor.IsLoopback(addr) {
		return rand.Text()
	}
	return given
}

// editorURL has the token in its fragment, which browsers keep to themselves.
func editorURL(addr *net.TCPAddr, token string) string {
	host := addr.String()
	if name, err := os.Hostname(); err == nil && addr.IP.IsUnspecified() {
		host = net.JoinHostPort(name, fmt.Sprint(addr.Port))
	}
	if token == "" {
		return "http://" + host + "/"
	}
	return "http://" + host + "/#/items?token=" + url.QueryEscape(token)
}
