package editor

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/itemreg/itemreg/internal/value"
)

type object = map[string]any

var spec = sync.OnceValue(func() (doc object) {
	text, _ := files.ReadFile("openapi.yaml")
	if err := yaml.Unmarshal(text, &doc); err != nil {
		panic(err)
	}
	return doc
})

// dig follows keys and references through the OpenAPI file.
func dig(from any, keys ...string) object {
	node, _ := from.(object)
	if ref, isRef := node["$ref"].(string); isRef {
		if node = dig(spec(), strings.Split(ref, "/")[1:]...); node == nil {
			panic("nothing is at " + ref)
		}
	}
	if len(keys) == 0 {
		return node
	}
	return dig(node[keys[0]], keys[1:]...)
}

func listAt(node object, key string) []any {
	list, _ := node[key].([]any)
	return list
}

// misfits lists how a value departs from a schema. An undescribed property is one way.
func misfits(schema object, v any, at string) (faults []string) {
	var is string
	switch v := v.(type) {
	case string:
		is = "string"
	case bool:
		is = "boolean"
	case int64, uint64:
		is = "integer"
	case float64:
		is = "number"
	case []any:
		is = "array"
		for _, elem := range v {
			faults = append(faults, misfits(dig(schema, "items"), elem, at+"[]")...)
		}
	case object:
		is = "object"
		for _, key := range listAt(schema, "required") {
			if _, has := v[key.(string)]; !has {
				faults = append(faults, fmt.Sprintf("%s lacks %s", at, key))
			}
		}
		for key, elem := range v {
			part := dig(schema, "properties", key)
			if part == nil {
				part = dig(schema, "additionalProperties")
			}
			faults = append(faults, misfits(part, elem, at+"."+key)...)
		}
	}
	switch want := schema["type"]; {
	case schema == nil:
		return []string{at + " is not described"}
	case want == nil:
		return nil
	case want != is && (want != "number" || is != "integer"), schema["enum"] != nil && !slices.Contains(listAt(schema, "enum"), v):
		return []string{fmt.Sprintf("%s is %s, which its schema does not allow", at, value.JSON(v))}
	}
	return faults
}

// checkExchange holds a request and its answer to the OpenAPI file, and returns the answer.
func checkExchange(t testing.TB, req *http.Request, sent string, status int, text []byte) object {
	t.Helper()
	var path, op object
	for pattern := range dig(spec(), "paths") {
		if regexp.MustCompile("^" + apiRoot + regexp.MustCompile(`\{\w+\}`).ReplaceAllString(pattern, "[^/]+") + "$").MatchString(req.URL.EscapedPath()) {
			path = dig(spec(), "paths", pattern)
			op = dig(path, strings.ToLower(req.Method))
		}
	}
	if op == nil { // no such operation, which fails like any other
		op = dig(spec(), "paths", "/registry", "get")
	}
	got, err := value.ParseJSON(text)
	ok(t, err)
	response, faults := "default", []string(nil)
	if status == http.StatusOK {
		response = "200"
		for name := range req.URL.Query() {
			if !slices.ContainsFunc(slices.Concat(listAt(path, "parameters"), listAt(op, "parameters")), func(p any) bool { return dig(p)["name"] == name }) {
				faults = append(faults, "the parameter "+name+" is not described")
			}
		}
		if body, err := value.ParseJSON([]byte(sent)); err == nil {
			faults = append(faults, misfits(dig(op, "requestBody", "content", "application/json", "schema"), body, "request")...)
		}
	}
	for _, fault := range append(faults, misfits(dig(op, "responses", response, "content", "application/json", "schema"), got, "answer")...) {
		t.Errorf("%s %s: %s", req.Method, req.URL.Path, fault)
	}
	return got.(object)
}

func TestOpenAPIHasExactlyTheRoutes(t *testing.T) {
	var described []string
	for path := range dig(spec(), "paths") {
		for method := range dig(spec(), "paths", path) {
			if method == "parameters" {
				continue
			}
			pattern := strings.ToUpper(method) + " " + path
			described = append(described, pattern)
			var names []string
			for _, p := range listAt(dig(spec(), "paths", path, method), "parameters") {
				if dig(p)["in"] == "query" {
					names = append(names, dig(p)["name"].(string))
				}
			}
			taken := strings.Fields(new(Editor).routes()[pattern].parameters)
			if slices.Sort(names); !slices.Equal(names, slices.Sorted(slices.Values(taken))) {
				t.Errorf("%s takes %q, and is described with %q", pattern, taken, names)
			}
		}
	}
	slices.Sort(described)
	if served := slices.Sorted(maps.Keys(new(Editor).routes())); !slices.Equal(served, described) {
		t.Errorf("served %q\ndescribed %q", served, described)
	}
	if faults := misfits(dig(spec(), "components", "schemas", "Link"), object{"name": true, "extra": ""}, ""); len(faults) != 3 {
		t.Errorf("a wrong type, a missing property and an undescribed one gave %q", faults)
	}
}
