package editor

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/itemreg/itemreg/internal/testkit/chromium"
	"github.com/itemreg/itemreg/internal/value"
)

const patience = chromium.Patience

// All tests share one browser, which the first that needs it starts. None of them runs in parallel.
var (
	browser     context.Context
	stopBrowser = func() {}
	spareTabs   []context.Context // since opening a window takes longer than most tests
)

func TestMain(m *testing.M) {
	defer func() { stopBrowser() }()
	m.Run()
}

func sharedBrowser(t testing.TB) context.Context {
	if browser == nil {
		browser, stopBrowser = chromium.Start(t)
	}
	return browser
}

// A tab acts with real keys and clicks, and waits for conditions, never for a time.
type tab struct {
	t   testing.TB
	ctx context.Context
}

func (s *site) visit(view string) tab { return openTab(s.t, s.url+"/#/"+view) }

// openTab opens an address in a window. It fails the test on an error in the page.
func openTab(t testing.TB, address string) tab {
	browser := sharedBrowser(t)
	if len(spareTabs) == 0 {
		ctx, _ := chromedp.NewContext(browser, chromedp.WithNewWindow(true)) // it ends with the browser
		spareTabs = append(spareTabs, ctx)
	}
	p := tab{t, spareTabs[0]}
	spareTabs = spareTabs[1:]
	p.do(chromedp.Navigate(address))
	p.until(`window.faults = [], ['error', 'unhandledrejection'].map(type =>
		addEventListener(type, e => faults.push(String(e.reason?.stack ?? e.reason ?? e.error?.stack ?? e.message))))`)
	t.Cleanup(func() {
		if faults := p.text("window.faults?.join('\\n') ?? ''"); faults != "" {
			t.Errorf("errors in the page: %s", faults)
		}
		// The next test may get the same port, and must neither find settings there nor be asked whether to leave.
		p.until("localStorage.clear(), BeforeUnloadEvent.prototype.preventDefault = () => {}")
		origin, _, _ := strings.Cut(address, "/#")
		p.do(chromedp.Navigate(origin + "/icon.svg"))
		spareTabs = append(spareTabs, p.ctx)
	})
	return p
}

func (p tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ok(p.t, chromedp.Do(p.ctx, actions...))
}

// text returns what a script gives.
func (p tab) text(script string) string {
	p.t.Helper()
	text, err := chromedp.Run(p.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	ok(p.t, err)
	return text
}

// pageText is a script for what the page says, with the long table last.
const pageText = `[...document.querySelectorAll('dialog, .toast, [role=alert], .item, .blocks, .bar, #cursor'), document.body]
	.map(e => e.innerText.replace(/\s+/g, ' ')).join(' ¦ ')`

func (p tab) until(script string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		done, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean(("+script+"))"))
		if done {
			return
		}
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s (%v)\nThe page says:\n%s", script, err, p.text(pageText))
		}
	}
}

// element returns a script for the first element that has a text or value.
func element(selector, text string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%s)].find(e => (e.textContent + (e.value ?? '')).includes(%s))",
		value.JSON(selector), value.JSON(text))
}

func (p tab) sees(selector, text string) {
	p.t.Helper()
	p.until(element(selector, text))
}

func (p tab) lacks(selector string) {
	p.t.Helper()
	p.until("!" + element(selector, ""))
}

func (p tab) counts(selector string, n int) {
	p.t.Helper()
	p.until(fmt.Sprintf("document.querySelectorAll(%s).length === %d", value.JSON(selector), n))
}

// idle waits until no save, undo or search is on its way.
func (p tab) idle() {
	p.t.Helper()
	p.until("document.querySelector('main') && !document.body.classList.contains('busy')")
}

// middle returns where an element is, once nothing covers it.
func (p tab) middle(selector, text string) (x, y float64) {
	p.t.Helper()
	p.until(`(e => {
		e?.scrollIntoView({block: 'nearest', inline: 'nearest'});
		const box = e?.getBoundingClientRect();
		window.middle = box?.width && [box.x + box.width / 2, box.y + box.height / 2];
		return middle && !e.disabled && e.contains(document.elementFromPoint(...middle));
	})(` + element(selector, text) + ")")
	at, err := chromedp.Run(p.ctx, chromedp.Evaluate[[]float64]("middle"))
	ok(p.t, err)
	return at[0], at[1]
}

// aim is a script that watches the next click, and keeps it from anything but an element.
// The table acts on the press, and all else on the release.
const aim = `(find => {
	window.aiming?.abort();
	window.aiming = new AbortController();
	window.hit = false;
	for (const type of ['mousedown', 'click']) addEventListener(type, event => {
		if (hit) return;
		if (find()?.contains(event.target)) return hit = type === 'click' || !!event.target.closest('[role=gridcell]');
		event.preventDefault();
		event.stopImmediatePropagation();
	}, {capture: true, signal: aiming.signal});
	return true;
})`

// click clicks an element, and does so again if an answer of the server has moved it meanwhile.
func (p tab) click(selector, text string, opts ...chromedp.MouseOption) {
	p.t.Helper()
	for range 10 {
		p.until(aim + "(() => " + element(selector, text) + ")")
		x, y := p.middle(selector, text)
		p.do(chromedp.MouseClickXY(x, y, opts...))
		if p.text("aiming.abort(), String(hit)") == "true" {
			return
		}
	}
	p.t.Fatalf("%s %q never stays under the mouse", selector, text)
}

func (p tab) drag(fromX, fromY, toX, toY float64) {
	p.t.Helper()
	p.do(chromedp.DragAndDropXY(fromX, fromY, toX, toY))
}

const (
	ctrl  = chromedp.ModifierCtrl
	shift = chromedp.ModifierShift
	alt   = chromedp.ModifierAlt
)

// keys sends each key with its text in one event, so that the page can keep the text out, as it can with a keyboard.
func (p tab) keys(text string, held ...chromedp.Modifier) {
	p.t.Helper()
	for _, r := range text {
		events := kb.Encode(r)
		down := events[0]
		chromedp.KeyModifiers(held...)(down)
		if down.Modifiers&^int64(shift) == 0 && len(events) == 3 {
			down.Text = events[1].Text
		}
		_, err := chromedp.Call(p.ctx, input.DispatchKeyEvent, *down)
		ok(p.t, err)
	}
}

// fill types over what an input holds.
func (p tab) fill(selector, text string) {
	p.t.Helper()
	p.until("(e => e && (e.focus(), e.select?.(), e === document.activeElement))(" + element(selector, "") + ")")
	p.keys(text)
}

func (p tab) choose(selector, option string) {
	p.t.Helper()
	p.until(fmt.Sprintf(`(e => e && (e.value = %q, e.value) &&
		['input', 'change'].map(type => e.dispatchEvent(new Event(type, {bubbles: true}))))(%s)`, option, element(selector, "")))
}

// copy and paste go round the system's clipboard, which other programs use too.
func (p tab) copy() string {
	p.t.Helper()
	return p.text(`(clipboardData => {
		document.activeElement.dispatchEvent(new ClipboardEvent('copy', {clipboardData, bubbles: true}));
		return clipboardData.getData('text/plain');
	})(new DataTransfer())`)
}

func (p tab) paste(text string) {
	p.t.Helper()
	p.until(`(clipboardData => {
		clipboardData.setData('text/plain', ` + value.JSON(text) + `);
		return document.activeElement.dispatchEvent(new ClipboardEvent('paste', {clipboardData, bubbles: true}));
	})(new DataTransfer())`)
}

// save presses the form's button, and waits until the item is saved.
func (p tab) save() {
	p.t.Helper()
	p.click(".item footer .primary", "")
	p.sees(".item footer[hidden]", "")
}

// warns is a script that tells whether the browser would ask before it closes the tab.
const warns = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"

func field(path string) string { return fmt.Sprintf(`.form [data-key=%q]`, path) }

func cellOf(name, path string) string {
	return fmt.Sprintf(`[data-name=%q] [data-path=%q]`, name, path)
}

func (s *site) says(name, part string) {
	s.t.Helper()
	if got := s.own(name); !strings.Contains(got, part) {
		s.t.Errorf("%s says %s, which lacks %s", name, got, part)
	}
}
