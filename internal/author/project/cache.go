package project

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/zeebo/xxh3"

	"github.com/itemreg/itemreg/internal/author/source"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/syntax/parse"
)

// CacheDir is the folder beside the project file in which builds keep what they have parsed.
const CacheDir = ".itemreg-cache"

// smallestSaved is the size of a file below which parsing it is as quick as opening its entry.
const smallestSaved = 4 << 10

// A Cache keeps what a project's files were parsed to, in memory and in [CacheDir]. An
// entry serves only for the very bytes, settings and program that made it, and only if
// it is whole, so a cache never changes a result. Whatever fails here is a miss.
//
// The zero value is ready for use, and is safe for concurrent use.
type Cache struct {
	offDisk bool // it leaves [CacheDir] alone

	mu    sync.Mutex
	salt  string                  // of the files
	files map[string]*source.File // by the name of their entry; replaced, never changed
	saved map[*source.File]bool   // which of them the folder has
	built *Checkout               // the last that was built from them, or nil

	scan atomic.Pointer[placeholderScan] // the last
}

// An openCache is a cache in use for one version of the settings. A nil one has nothing.
type openCache struct {
	*Cache
	project *Project
	dir     string
	salt    string // all that a result depends on, beside a file's name and bytes
	known   map[string]*source.File
	last    *Checkout
}

// program tells this build of itemreg from others, which may read a file otherwise.
var program = sync.OnceValue(func() string {
	path, _ := os.Executable()
	if info, err := os.Stat(path); err == nil {
		return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
	}
	return fmt.Sprint("process ", os.Getpid())
})

func (c *Cache) open(p *Project) *openCache {
	if c == nil {
		return nil
	}
	o := &openCache{Cache: c, project: p, dir: filepath.Join(p.Dir(), CacheDir, filepath.Base(p.Path)), salt: fmt.Sprintf("%s %q %s", program(), p.Path, p.text)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.salt == o.salt {
		o.known, o.last = c.files, c.built
	}
	return o
}

var entryName = regexp.MustCompile(`^[0-9a-f]{16}(\.[0-9]+)?$`)

// name returns the name of a reading's entry in the cache.
func (c *openCache) name(r reading) string {
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprint(r.table.number, " ", strings.TrimPrefix(r.path, c.project.Dir()+string(filepath.Separator)))))
}

// inMemory returns what the reading gave last time, or nil.
func (c *openCache) inMemory(r reading) *source.File {
	if c == nil {
		return nil
	}
	return c.known[c.name(r)]
}

// An entry is the saved form of a file, a hash of the file's bytes, and a seal over both.
const hashSize = 16

// newSeal ties an entry to a path, the settings and the program, and shows whether it is whole.
func (c *openCache) newSeal(path string) *xxh3.Hasher {
	seal := xxh3.New()
	_, _ = fmt.Fprintf(seal, "%q %q", c.salt, path)
	return seal
}

// restore returns what the folder has for a reading, or nil, and whether that came from these very bytes.
func (c *openCache) restore(r reading, content *source.Content) (f *source.File, current bool) {
	if c == nil || c.offDisk || len(content.Data) < smallestSaved {
		return nil, false
	}
	path := filepath.Join(c.dir, c.name(r))
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	entry, err := parse.ReadFile(path)
	if err != nil || len(entry) <= 2*hashSize {
		return nil, false
	}
	sealed, seal := entry[:len(entry)-hashSize], c.newSeal(content.Path)
	if _, _ = seal.Write(sealed); seal.Sum128().Bytes() != [hashSize]byte(entry[len(sealed):]) {
		return nil, false
	}
	size := len(sealed) - hashSize
	// The records go on using these bytes, which nothing else has.
	f, ok := source.Restore(&r.table.Options, content, unsafe.String(&entry[0], size))
	if current = ok && content.Sum().Bytes() == [hashSize]byte(sealed[size:]); current {
		c.markSaved(f)
	}
	return f, current
}

// markSaved reports whether the file was marked before.
func (c *openCache) markSaved(f *source.File) (was bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.saved == nil {
		c.saved = map[*source.File]bool{}
	}
	was, c.saved[f] = c.saved[f], true
	return was
}

// reuse returns the checkout that was last built, if it was of the same files. It keeps the files in any case.
func (c *openCache) reuse(f *files) *Checkout {
	if c == nil {
		return nil
	}
	last := c.last
	if last != nil && (!last.files.equal(f) || !slices.Equal(last.Project.chosen, c.project.chosen)) {
		last = nil
	}
	c.hold(f, last)
	return last
}

// remember keeps a checkout that has been built for the next reader, in this process or another.
func (c *openCache) remember(built *Checkout) {
	if c != nil {
		c.hold(built.files, built)
		c.save(built.files)
	}
}

// hold makes the files, and no others, those that are kept in memory.
func (c *openCache) hold(f *files, built *Checkout) {
	held, saved := make(map[string]*source.File, len(f.read)), map[*source.File]bool{}
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, file := range f.read {
		held[c.name(f.readings[i])], saved[file] = file, c.saved[file]
	}
	c.Cache.salt, c.files, c.saved, c.built = c.salt, held, saved, built
	c.known, c.last = nil, nil // or each checkout would keep the one before it alive
}

// save writes the entries that the folder lacks, and removes those of files that are gone.
func (c *openCache) save(f *files) {
	if c.offDisk {
		return
	}
	wanted := map[string]bool{}
	for i, file := range f.read {
		name := c.name(f.readings[i])
		if wanted[name] = len(file.Data) >= smallestSaved; wanted[name] && !c.markSaved(file) && file.CanSave() {
			c.write(name, file)
		}
	}
	list, _ := os.ReadDir(c.dir)
	if len(list) > 0 {
		_ = c.hideFromGit()
	}
	for _, e := range list {
		if !wanted[e.Name()] && entryName.MatchString(e.Name()) {
			_ = os.Remove(filepath.Join(c.dir, e.Name()))
		}
	}
}

// write does not wait for the disk, since the seal shows an entry that a crash has cut.
func (c *openCache) write(name string, file *source.File) {
	if os.MkdirAll(c.dir, 0o777) != nil || c.hideFromGit() != nil {
		return
	}
	_ = replace(filepath.Join(c.dir, name), func(w io.Writer) error {
		seal, sum := c.newSeal(file.Path), file.Sum().Bytes()
		err := file.Save(io.MultiWriter(w, seal))
		if _, _ = seal.Write(sum[:]); err == nil {
			end := seal.Sum128().Bytes()
			_, err = w.Write(append(sum[:], end[:]...))
		}
		return err
	})
}

func (c *openCache) hideFromGit() error {
	const ignoreAll = "# itemreg makes this folder to speed up builds. It is safe to delete.\n*\n"
	path := filepath.Join(filepath.Dir(c.dir), ".gitignore")
	if atomicfile.Holds(path, []byte(ignoreAll)) {
		return nil
	}
	return replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, ignoreAll)
		return err
	})
}

func replace(path string, write func(io.Writer) error) error {
	draft := fmt.Sprint(path, ".", os.Getpid())
	_ = os.Remove(draft) // which may be a link
	f, err := os.Create(draft)
	if err != nil {
		return err
	}
	if err = errors.Join(write(f), f.Close()); err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}
