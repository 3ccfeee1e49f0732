package itemreg

import (
	"runtime"
	"slices"
	"sync"
)

// with returns t, which may be the zero table, with the changes. In them nil removes a key.
func (t *table[V]) with(changes map[StringHash]*V) table[V] {
	if t.len == 0 {
		t = new(emptyTable[V]())
	}
	if len(changes) == 0 {
		return *t
	}
	next := *t
	for h, v := range changes {
		next.len += oneIf(v != nil) - oneIf(t.has(h))
	}
	if next.len == 0 {
		return emptyTable[V]()
	}
	unchanged := func(keys []keyed[*V], p page) []keyed[*V] {
		for _, e := range p.links(t.stride, make([]*link, 0, pageLen)) {
			if _, changed := changes[e.hash]; !changed {
				keys = append(keys, keyed[*V]{e.hash, &entryOf[V](e).value})
			}
		}
		return keys
	}

	if next.len > t.room || len(t.pages) > 1 && next.len < t.room/3 {
		keys := make([]keyed[*V], 0, next.len)
		for _, p := range t.pages {
			keys = unchanged(keys, p)
		}
		for h, v := range changes {
			if v != nil {
				keys = append(keys, keyed[*V]{h, v})
			}
		}
		return newTable(keys, threadsFor(len(keys)), copyPointedValues)
	}

	added := map[int][]keyed[*V]{} // by page
	for h, v := range changes {
		keys := added[t.pageOf(h)]
		if v != nil {
			keys = append(keys, keyed[*V]{h, v})
		}
		added[t.pageOf(h)] = keys
	}
	next.pages = slices.Clone(t.pages)
	maker, scratch := pageMaker[*V, V]{stride: t.stride}, make([]keyed[*V], 0, pageLen)
	for n, keys := range added {
		p, keys, values := maker.make(append(unchanged(scratch, t.pages[n]), keys...), t.pages[n].pilots)
		copyPointedValues(0, keys, values)
		next.pages[n] = p
	}
	return next
}

// A filler sets the values of the keys of one page. Threads are numbered from zero.
type filler[S, V any] func(thread int, keys []keyed[S], values []*V)

func copyValues[V any](_ int, keys []keyed[V], values []*V) {
	for i, k := range keys {
		*values[i] = k.from
	}
}

func copyPointedValues[V any](_ int, keys []keyed[*V], values []*V) {
	for i, k := range keys {
		*values[i] = *k.from
	}
}

// newTable returns a table of the keys, which it reorders. Of a repeated key the last counts.
func newTable[S, V any](keys []keyed[S], threads int, fill filler[S, V]) table[V] {
	d, keys, starts := layOut(keys)
	return makePages(d, len(keys), threads, fill, func(n int, _ []keyed[S]) []keyed[S] { return keys[starts[n]:starts[n+1]] })
}

// tableLike returns a table with the keys of another, whose pilots spare it the search.
func tableLike[S, V any](from *table[S], threads int, fill filler[S, V]) table[V] {
	d := directory{pages: slices.Clone(from.pages), room: from.room}
	return makePages(d, from.len, threads, fill, from.keysIn)
}

// makePages makes each page of d from its keys, which keysIn may append to a scratch slice.
// Pilots that d has are hints.
func makePages[S, V any](d directory, size, threads int, fill filler[S, V], keysIn func(page int, scratch []keyed[S]) []keyed[S]) table[V] {
	d.stride = strideFor[V](size)
	counts := make([]int, threads)
	inParallel(threads, len(d.pages), func(thread, from, to int) {
		maker, scratch, count := pageMaker[S, V]{stride: d.stride}, make([]keyed[S], 0, min(size, pageLen)), 0
		for n := from; n < to; n++ {
			p, keys, values := maker.make(keysIn(n, scratch), d.pages[n].pilots)
			fill(thread, keys, values)
			d.pages[n], count = p, count+len(keys)
		}
		counts[thread] = count
	})
	for _, n := range counts {
		d.len += n
	}
	return table[V]{d}
}

// inParallel divides n things among the threads. The first thread is the caller's.
func inParallel(threads, n int, work func(thread, from, to int)) {
	var running sync.WaitGroup
	share := (n + threads - 1) / threads
	for thread := 1; thread < threads; thread++ {
		running.Go(func() { work(thread, min(n, thread*share), min(n, (thread+1)*share)) })
	}
	work(0, 0, share)
	running.Wait()
}

// threadsFor returns how many threads should make a table of n entries. Another
// starts to pay at about a third of a millisecond of work.
func threadsFor(n int) int { return max(1, min(runtime.GOMAXPROCS(0), n/2048)) }

// keysPerPage is the average for a new table, which may then grow by a tenth. Even
// then under one page in fifty has more keys than buckets.
const keysPerPage = pageLen * 4 / 5

// layOut returns an unfilled directory for the keys, the keys in the order of their
// pages, and where each page starts among them.
func layOut[S any](keys []keyed[S]) (d directory, _ []keyed[S], starts []int) {
	least := max(1, (len(keys)+keysPerPage-1)/keysPerPage)
	d.room = least * keysPerPage * 11 / 10
	var ordered bool
	// Under FNV, names that differ in their last digit share a page, so pages fill unevenly.
	for pages := least; ; pages += pages/8 + 1 {
		d.pages, starts, ordered = make([]page, pages), make([]int, pages+1), true
		last, excess := 0, 0
		for _, k := range keys {
			n := d.pageOf(k.hash)
			starts[n+1]++
			ordered, last = ordered && n >= last, n
		}
		for n := range pages {
			excess += max(0, starts[n+1]-pageLen)
			starts[n+1] += starts[n]
		}
		if excess <= len(keys)/256 || pages >= 2*least {
			break
		}
	}
	if ordered {
		return d, keys, starts
	}
	sorted, next := make([]keyed[S], len(keys)), slices.Clone(starts)
	for _, k := range keys {
		n := d.pageOf(k.hash)
		sorted[next[n]] = k
		next[n]++
	}
	return d, sorted, starts
}
