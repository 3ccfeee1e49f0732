package promise

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v4"

	"github.com/itemreg/itemreg/internal/testkit/testenv"
)

// The editor's own tests hold its server to the OpenAPI file, and this one holds
// the file to what was released.
func TestRoutes(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "internal", "editor", "openapi.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var document map[string]any
	if err := yaml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	var offered []string
	for _, part := range []string{"servers", "paths", "components"} {
		offered = flatten(offered, part, document[part])
	}
	Hold(t, "testdata/routes.txt", offered)
}

// flatten makes a line of each fact, leaving out prose. Lists count as sets.
func flatten(lines []string, at string, v any) []string {
	switch v := v.(type) {
	case map[string]any:
		if name, isParameter := v["name"].(string); isParameter {
			at += " " + name
		}
		for key, inner := range v {
			if _, isText := inner.(string); !isText || !slices.Contains([]string{"description", "summary", "example", "name"}, key) {
				lines = flatten(lines, at+" "+key, inner)
			}
		}
	case []any:
		for _, inner := range v {
			lines = flatten(lines, at, inner)
		}
	default:
		lines = append(lines, fmt.Sprintf("%s = %v", at, v))
	}
	return lines
}
