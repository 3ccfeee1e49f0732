package cli

import "testing"

func TestEditorNeedsATokenBeyondLoopback(t *testing.T) {
	if token := editorToken(defaultEditorAddr, ""); token != "" {
		t.Errorf("loopback got the token %q", token)
	}
	if token := editorToken(":7410", ""); len(token) < 20 {
		t.Errorf("all interfaces got the token %q", token)
	}
	if token := editorToken(":7410", "mine"); token != "mine" {
		t.Errorf("the given token became %q", token)
	}
}
