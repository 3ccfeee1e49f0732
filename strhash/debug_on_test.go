//go:build itemreg_debug

package strhash

import (
	"slices"
	"sync"
	"testing"
)

func TestACollisionIsReportedOnce(t *testing.T) {
	clear(memory.names)
	var got []Collision
	OnCollision(func(c Collision) {
		Of("a reporter may hash names")
		got = append(got, c)
	})
	defer OnCollision(nil)

	h := Hasher{Algorithm: FNV1a}
	h.Sum("moon_wand_26263")
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() {
			h.Sum("MOON_WAND_26263")
			Hasher{FNV1a, true}.Sum("bone_bow_80028") // another hasher's names are no rivals
			h.Sum("bone_bow_80028")
		})
	}
	wg.Wait()
	if want := []Collision{{h, 0xf95f9251, "moon_wand_26263", "bone_bow_80028"}}; !slices.Equal(got, want) {
		t.Errorf("reported %v, want %v", got, want)
	}
}
