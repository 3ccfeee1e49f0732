package hashlab

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/itemreg/itemreg/strhash"
)

func TestRunFindsEachAlgorithmsCollisions(t *testing.T) {
	r := Run([]string{"moon_wand_26263", "bone_cape_40732", "Bone_Bow_80028", "wild_ore_49641", "MOON_WAND_26263"}, false)
	if r.Names != 4 || r.Repeats != 1 || r.Buckets != 8 || len(r.Results) != len(strhash.Algorithms()) {
		t.Fatalf("report = %+v", r)
	}
	want := map[strhash.Algorithm][]string{
		strhash.FNV1a: {"moon_wand_26263", "Bone_Bow_80028"},
		strhash.CRC32: {"bone_cape_40732", "wild_ore_49641"},
	}
	for _, result := range r.Results {
		var names []string
		for _, c := range result.Collisions {
			names = append(names, c.Names...)
		}
		if !slices.Equal(names, want[result.Algorithm]) || result.Pairs != int64(len(names)/2) ||
			result.ExpectedPairs != 6/math.Pow(2, float64(result.Bits)) || result.FoldedNs <= 0 || result.ExactNs <= 0 {
			t.Errorf("%+v", result)
		}
	}
}

func TestCaseSensitiveKeepsSpellingsApart(t *testing.T) {
	if r := Run([]string{"a", "A", "a"}, true); r.Names != 2 || r.Results[0].Pairs != 0 {
		t.Errorf("report = %+v", r)
	}
}

func TestThreeNamesWithOneHashAreThreePairs(t *testing.T) {
	found, total := collisions([]string{"c", "x", "a", "b"}, []strhash.Hash{9, 1, 9, 9})
	if want := []Collision{{9, []string{"c", "a", "b"}}}; total != 3 || !reflect.DeepEqual(found, want) {
		t.Errorf("%d pairs in %v", total, found)
	}
}

func TestChains(t *testing.T) {
	histogram, visits := chains([]strhash.Hash{1, 9, 17, 2}, 8)
	if !slices.Equal(histogram, []int{6, 1, 0, 1}) || visits != (1+2+3+1)/4.0 {
		t.Errorf("histogram %v, %v visits", histogram, visits)
	}
}

func TestGeneratedNamesSpreadAsChanceSays(t *testing.T) {
	r := Run(GeneratedNames(), false)
	if r.Names != 25_760 || r.Repeats != 0 || math.Abs(r.Results[0].Visits-r.IdealVisits) > 0.01 {
		t.Errorf("%d names, %d repeats, %v visits against %v", r.Names, r.Repeats, r.Results[0].Visits, r.IdealVisits)
	}
}
