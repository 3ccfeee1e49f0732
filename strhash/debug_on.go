//go:build itemreg_debug

package strhash

import (
	"log"
	"strings"
	"sync"
)

// Debug reports whether this is the itemreg_debug build, which remembers names.
const Debug = true

// A sighting is the first spelling of a name that a hasher was given.
type sighting struct {
	hasher Hasher
	name   string
	check  uint64 // under a hasher other than the one that may collide
}

// memory is global because a Hash is a bare number with nowhere to point.
var memory = struct {
	sync.RWMutex
	names  map[Hash][]sighting
	report func(Collision)
}{names: map[Hash][]sighting{}}

// remember allocates only for a name that it hasn't seen.
func remember(h Hasher, name string, sum Hash) {
	if sum == 0 || name == "" {
		return
	}
	// A second hash tells names apart without allocating their folded forms.
	other := XXH3
	if h.Algorithm == "" || h.Algorithm == XXH3 {
		other = FNV1a64
	}
	var check uint64
	if h.CaseSensitive {
		check = sumBytes(other, name)
	} else {
		check = sumFolded(other, name)
	}

	memory.RLock()
	known, _ := find(h, sum, check)
	memory.RUnlock()
	if known {
		return
	}

	kept := sighting{Hasher{Algorithm(strings.Clone(h.Algorithm.String())), h.CaseSensitive}, strings.Clone(name), check}
	memory.Lock()
	known, rival := find(h, sum, check)
	if !known {
		memory.names[sum] = append(memory.names[sum], kept)
	}
	report := memory.report
	memory.Unlock()
	if known || rival == "" {
		return
	}
	if c := (Collision{kept.hasher, sum, rival, kept.name}); report != nil {
		report(c)
	} else {
		log.Print("itemreg: ", c)
	}
}

// find reports whether the hasher has seen this name, and else the first other
// name to which it gave the same sum.
func find(h Hasher, sum Hash, check uint64) (known bool, rival string) {
	for _, s := range memory.names[sum] {
		if s.hasher.CaseSensitive != h.CaseSensitive || string(s.hasher.Algorithm) != h.Algorithm.String() {
			continue
		}
		if s.check == check {
			return true, ""
		}
		if rival == "" {
			rival = s.name
		}
	}
	return false, rival
}

func recall(sum Hash) (string, bool) {
	memory.RLock()
	defer memory.RUnlock()
	if seen := memory.names[sum]; len(seen) > 0 {
		return seen[0].name, true
	}
	return "", false
}

func setReporter(report func(Collision)) {
	memory.Lock()
	defer memory.Unlock()
	memory.report = report
}
