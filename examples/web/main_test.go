package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/itemreg/itemreg/internal/testkit/chromium"
	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// A page acts with real keys and clicks, and waits for conditions, never for a time.
type page struct {
	*testing.T
	ctx context.Context
}

func (p page) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p page) do(actions ...chromedp.Action[chromedp.Void]) {
	p.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, chromium.Patience)
	defer cancel()
	p.check(chromedp.Do(ctx, actions...))
}

// shows waits until the elements of a selector have these texts, with | between them. In want, … stands for the rest.
func (p page) shows(selector, want string) {
	p.Helper()
	script := fmt.Sprintf("[...document.querySelectorAll(%q)].map(e => e.textContent).join('|')", selector)
	start, open := strings.CutSuffix(want, "…")
	for deadline := time.Now().Add(chromium.Patience); ; time.Sleep(10 * time.Millisecond) {
		got, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](script))
		if err == nil && (got == want || open && strings.HasPrefix(got, start)) {
			return
		} else if time.Now().After(deadline) {
			p.Fatalf("%s shows %q (%v), want %q", selector, got, err, want)
		}
	}
}

func (p page) searches(text string) {
	p.Helper()
	_, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("(box => (box.focus(), box.select(), true))(document.querySelector('input'))"))
	p.check(err)
	p.do(chromedp.KeyEvent(text))
}

func TestThePageSearchesAPackAndItsPatch(t *testing.T) {
	browser, stop := chromium.Start(t)
	defer stop()
	testenv.Tool(t, "tsc")
	p, dir, log := page{t, browser}, t.TempDir(), new(strings.Builder)
	t.Chdir(dir)
	if err := makeSite(t.Context(), dir, log); err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	site := filepath.Join(dir, "page")
	server := httptest.NewServer(http.FileServer(http.Dir(site)))
	defer server.Close()
	const names, status = "td:first-child", "[role=status]"

	p.do(chromedp.Navigate(server.URL))
	p.shows(status, "Loaded a pack…")
	p.searches("iron swrod")
	p.shows("td", "Iron Sword|weapon|common|Steel Sword|120")
	p.shows("mark", "Iron|Sword")
	p.searches("hoard")
	p.shows("td:last-child", "18,446,744,073,709,551,615")
	p.searches("#armor")
	p.shows(names, "Iron Shield|Leather Boots|Oak Shield")
	p.searches("hammer") // which the target leaves out
	p.shows(names, "")
	p.searches("scroll")
	p.shows(names, "Scroll of <b>Markup</b> & <img src=x>")
	p.shows("td *", "Scroll")
	p.searches("snow")
	p.shows(names, "Snow Globe")

	patchFile := filepath.Join(site, "update.patch")
	patch, err := os.ReadFile(patchFile)
	p.check(err)
	p.check(os.WriteFile(patchFile, patch[:len(patch)-1], 0o600))
	p.check(os.Chtimes(patchFile, time.Time{}, time.Now().Add(-time.Minute)))
	p.do(chromedp.Click(chromedp.CSS("button")))
	p.shows(status, "The items stay as they were. PackException: the patch is damaged…")
	p.shows(names, "Snow Globe")

	p.check(os.WriteFile(patchFile, patch, 0o600))
	p.do(chromedp.Click(chromedp.CSS("button")))
	p.shows(status, fmt.Sprintf("A patch of %d bytes has updated the pack. It has 13 items.", len(patch)))
	p.shows(names, "")
	p.searches("flame")
	p.shows("td", "Flame Sword|weapon|epic||2,000")
	p.do(chromedp.SendKeys(chromedp.CSS("select"), "D"))
	p.searches("eisenschwert")
	p.shows("tr:first-child td", "Eisenschwert|weapon|common|Stahlschwert|99")
}
