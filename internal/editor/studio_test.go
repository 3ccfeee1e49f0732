package editor

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// A studio is the editor of a project under git, which tabs reach through a proxy that can delay its answers.
type studio struct {
	*site
	dir     string
	git     func(args ...string) string
	address string

	mu     sync.Mutex
	target string
	delay  func(request string)
}

func newStudio(t *testing.T, dir string) *studio {
	sharedBrowser(t)
	s := &studio{dir: dir, git: underGit(t, dir), delay: func(string) {}}
	s.site = serve(t, build(t, dir), Options{})
	s.target = s.url
	proxy := httptest.NewServer(&httputil.ReverseProxy{
		ErrorLog: log.New(io.Discard, "", 0),
		// Without a body, a tab could not be sent away from an editor that has stopped.
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
		Rewrite: func(r *httputil.ProxyRequest) {
			s.mu.Lock()
			defer s.mu.Unlock()
			to, _ := url.Parse(s.target)
			r.SetURL(to)
			r.Out.Host = r.In.Host
		},
		ModifyResponse: func(res *http.Response) error {
			s.mu.Lock()
			delay := s.delay
			s.mu.Unlock()
			delay(res.Request.Method + " " + strings.TrimPrefix(res.Request.URL.RequestURI(), apiRoot))
			return nil
		},
	})
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	s.address = proxy.URL
	return s
}

// inDemo opens a view of a new demo project.
func inDemo(t *testing.T, view string) (*studio, tab) {
	sharedBrowser(t)
	s := newStudio(t, demoDir(t))
	return s, s.visit(view)
}

func (s *studio) visit(view string) tab {
	p := openTab(s.t, s.address+"/#/"+view)
	p.idle()
	return p
}

func (s *studio) setDelay(delay func(request string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.delay = delay
}

// hold keeps back the answers to requests that start as given, such as "POST /edits".
// held waits until there is one.
func (s *studio) hold(start string) (held, release func()) {
	arrived, released := make(chan struct{}), make(chan struct{})
	arrive := sync.OnceFunc(func() { close(arrived) })
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	s.setDelay(func(request string) {
		if strings.HasPrefix(request, start) {
			arrive()
			<-released
		}
	})
	return func() {
		select {
		case <-arrived:
		case <-time.After(patience):
			s.t.Fatalf("no request was made for %s", start)
		}
	}, release
}

// restart puts an editor with other options behind the same address.
func (s *studio) restart(opts Options) {
	s.stop()
	s.site = serve(s.t, filepath.Join(s.dir, "items.db"), opts)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.target = s.url
}

func (s *studio) read(file string) string {
	s.t.Helper()
	text, err := os.ReadFile(filepath.Join(s.dir, file))
	ok(s.t, err)
	return string(text)
}

func (s *studio) holds(file, part string) {
	s.t.Helper()
	if text := s.read(file); !strings.Contains(text, part) {
		s.t.Errorf("%s lacks %q:\n%s", file, part, text)
	}
}

// rewrite changes a file as somebody with a text editor does.
func (s *studio) rewrite(file, old, now string) {
	s.t.Helper()
	s.holds(file, old)
	ok(s.t, os.WriteFile(filepath.Join(s.dir, file), []byte(strings.Replace(s.read(file), old, now, 1)), 0o644))
}

// unchanged checks that the files are as they were at the start.
func (s *studio) unchanged() {
	s.t.Helper()
	if diff := s.git("diff"); diff != "" {
		s.t.Errorf("the files have changed:\n%s", diff)
	}
}

func (s *studio) isAt(revision uint64) {
	s.t.Helper()
	if got := s.reg.Snapshot().Revision(); got != revision {
		s.t.Errorf("the registry is at revision %d, want %d", got, revision)
	}
}

const (
	materials = "items/materials.csv"
	supplies  = "items/supplies.csv"
)
