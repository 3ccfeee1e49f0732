package editor

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/diag/suggest"
)

// A route is one operation of the API.
type route struct {
	answer     http.Handler
	parameters string // those of the query, with spaces between
}

func (e *Editor) routes() map[string]route {
	const filtering, paging, changing, aiming = " q lang tag kind where changed_by missing stale", " offset limit", " dry_run author layers skip_unwritable", " layer anyway"
	return map[string]route{
		"GET /registry":                   {endpoint(e.describe), ""},
		"PUT /layers":                     {endpoint(e.switchLayers), "author layers"},
		"GET /items":                      {endpoint(e.list), "sort column" + filtering + paging},
		"GET /names":                      {endpoint(e.names), "sort" + filtering},
		"GET /rows":                       {endpoint(e.rows), "name column q lang"},
		"GET /files":                      {endpoint(e.files), ""},
		"GET /assets":                     {endpoint(e.assets), "type q limit"},
		"GET /picture":                    {http.HandlerFunc(e.picture), "type path"},
		"GET /points":                     {endpoint(e.points), "x y" + filtering},
		"GET /items/{item}":               {endpoint(e.get), ""},
		"PUT /items/{item}":               {endpoint(e.put), "like" + changing},
		"PUT /items/{item}/form":          {endpoint(e.putForm), "like" + changing + aiming},
		"GET /items/{item}/explanation":   {endpoint(e.explanation), ""},
		"GET /heritage":                   {endpoint(e.heritage), "parent kind"},
		"DELETE /items/{item}":            {endpoint(e.remove), changing},
		"GET /items/{item}/details":       {endpoint(e.details), "lang" + paging},
		"POST /items/{item}/rename":       {endpoint(e.rename), changing},
		"GET /items/{item}/stale":         {endpoint(e.stale), ""},
		"POST /items/{item}/accept":       {endpoint(e.accept), "author"},
		"GET /translations":               {endpoint(e.countTranslations), ""},
		"POST /edits":                     {endpoint(e.edit), changing + aiming},
		"GET /history":                    {endpoint(e.history), "item" + paging},
		"GET /history/{revision}":         {endpoint(e.revision), paging},
		"POST /history/{revision}/revert": {endpoint(e.revert), changing},
		"GET /events":                     {http.HandlerFunc(e.events), ""},
	}
}

func (rt route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if err := rt.checkQuery(r.URL.RawQuery); err != nil {
		sendError(w, r, err)
		return
	}
	rt.answer.ServeHTTP(w, r)
}

// repeatable lists the parameters that take several values.
var repeatable = []string{"tag", "column", "name", "parent"}

// checkQuery refuses what would otherwise be ignored, as a misspelt dry_run must not be.
func (rt route) checkQuery(text string) error {
	query, err := url.ParseQuery(text)
	if err != nil {
		return failf(http.StatusBadRequest, "the query cannot be read: %v", err)
	}
	known := strings.Fields(rt.parameters)
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if !slices.Contains(known, name) {
			return failf(http.StatusBadRequest, "this request takes no parameter %q%s", name, suggest.Hint(suggest.Nearest(name, known)))
		}
		if len(query[name]) > 1 && !slices.Contains(repeatable, name) {
			return failf(http.StatusBadRequest, "%s is given more than once", name)
		}
	}
	return nil
}

// api serves the routes, and answers any other request with an error in their form.
func (e *Editor) api() http.Handler {
	mux, methods := http.NewServeMux(), map[string][]string{}
	for pattern, rt := range e.routes() {
		method, path, _ := strings.Cut(pattern, " ")
		mux.Handle(method+" "+apiRoot+path, rt)
		methods[path] = append(methods[path], method)
	}
	for path, list := range methods {
		allowed := strings.Join(slices.Sorted(slices.Values(list)), ", ")
		mux.HandleFunc(apiRoot+path, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Allow", allowed)
			sendError(w, r, failf(http.StatusMethodNotAllowed, "%s takes %s, not %s", path, allowed, r.Method))
		})
	}
	mux.Handle("/", endpoint(func(r *http.Request) (any, error) {
		return nil, failf(http.StatusNotFound, "the API has no %s: see %s/openapi.yaml", r.URL.Path, apiRoot)
	}))
	return mux
}
