// Package chromium starts the browser for tests of pages.
package chromium

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// Patience is how long a test waits for what should come at once, on a machine that may be very busy.
const Patience = 25 * time.Second

// Start returns a browser with an empty tab, which runs until stop is called. It skips the test in all but the full run.
func Start(t testing.TB) (browser context.Context, stop func()) {
	t.Helper()
	testenv.Slow(t, "it starts a browser")
	opts := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(testenv.Tool(t, "chromium", "chromium-browser", "google-chrome")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-sync", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.WindowSize(1400, 1000), chromedp.WSURLReadTimeout(Patience))
	allocator, release := chromedp.NewExecAllocator(context.Background(), opts...)
	browser, cancel := chromedp.NewContext(allocator)
	stop = func() { cancel(); release() }
	if err := chromedp.Do(browser, chromedp.Navigate("about:blank")); err != nil {
		stop()
		t.Fatal(err)
	}
	return browser, stop
}
