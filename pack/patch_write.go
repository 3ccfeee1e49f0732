package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"

	"github.com/itemreg/itemreg/internal/boltfile"
	"github.com/itemreg/itemreg/internal/osfile/atomicfile"
	"github.com/itemreg/itemreg/internal/osfile/fspath"
	"github.com/itemreg/itemreg/internal/record"
)

// PatchOptions adjust [MakePatch]. A nil pointer means the zero value.
type PatchOptions struct {
	// AllowOtherTarget lets a pack that was made for a target be followed by a whole
	// one or by another target's, which gives its readers what the target leaves out.
	AllowOtherTarget bool
}

// MakePatch returns a patch that turns the pack from into the pack to, after
// checking that it does. The same two packs give the same bytes. The packs must
// agree in their hash algorithm and in whether they have names. If from was made
// for a target, to must be made for the same one.
func MakePatch(from, to *Pack, opts *PatchOptions) ([]byte, error) {
	const whole = "which a patch cannot change: make both packs alike, or ship the whole new pack"
	switch form := map[bool]string{true: "is stripped of names", false: "keeps its names"}; {
	case from.hasher != to.hasher:
		return nil, fmt.Errorf("the old pack hashes names with %v and the new one with %v, %s", from.hasher, to.hasher, whole)
	case from.set.Stripped != to.set.Stripped:
		return nil, fmt.Errorf("the old pack %s and the new one %s, %s", form[from.set.Stripped], form[to.set.Stripped], whole)
	case record.LeavesTarget(from.targetMark(), to.targetMark()) && (opts == nil || !opts.AllowOtherTarget):
		return nil, errors.New("the old pack was made for a target and the new one was not made for that one, so the patch would give " +
			"its readers what the target leaves out: make the new pack for the same target, or set AllowOtherTarget")
	}
	set := to.file.meta.set()
	var dropped gone
	set.Entries, dropped = differences(from.file.entries(), to.file.entries())
	built, err := encode(set, to.file.format(), to.DataVersion(), to.file.big, dropped)
	if err != nil {
		return nil, err
	}
	patch, err := stepsFor(from, built)
	if err != nil {
		return nil, err
	}
	if len(patch) > maxSize-checksumSize {
		return nil, errors.New("the patch would be larger than the limit of 2 GiB: ship the whole new pack")
	}
	head := patchHeader{
		Magic: [4]byte([]byte(patchMagic)), Version: patchVersion, Order: 'L', Inverted: ^byte(patchVersion),
		Size: uint32(len(patch) + checksumSize), OverlaySize: uint32(len(built)), Base: from.file.stamp, Result: to.file.stamp,
	}
	if _, err := binary.Encode(patch, binary.LittleEndian, head); err != nil {
		return nil, err
	}
	patch = binary.LittleEndian.AppendUint32(patch, crc32.ChecksumIEEE(patch))
	if got, err := from.Patched(patch); err != nil || !bytes.Equal(got.file.data, to.file.data) {
		return nil, errors.New("the patch would not give the new pack, so one of the two is not as itemreg writes packs: make it anew with itemreg pack")
	}
	return patch, nil
}

func (p *Pack) targetMark() string { return p.set.Blobs[boltfile.NotePrefix+record.TargetNote] }

// WritePatch writes what [MakePatch] returns to path. It replaces an earlier
// patch, but no other file. A patch has no more names than its packs, so if to has a
// sidecar, that is copied to path.names, and sidecar is true.
func WritePatch(path string, from, to *Pack, opts *PatchOptions) (sidecar bool, err error) {
	if err := checkReplaceable(path, patchMagic, "patch"); err != nil {
		return false, err
	}
	for _, p := range []*Pack{from, to} {
		if err := p.checkNotSource(path, path+record.SidecarSuffix); err != nil {
			return false, err
		}
	}
	patch, err := MakePatch(from, to, opts)
	if err != nil {
		return false, err
	}
	if !to.set.Stripped || to.set.Path == "" {
		return false, atomicfile.WriteBytes(path, patch)
	}
	names, err := os.Open(to.set.Path + record.SidecarSuffix)
	if errors.Is(err, fs.ErrNotExist) {
		return false, atomicfile.WriteBytes(path, patch)
	} else if err != nil {
		return false, err
	}
	defer func() { _ = names.Close() }()
	return true, writeWithSidecar(path, patch, func(w io.Writer) error {
		_, err := io.Copy(w, names)
		return err
	})
}

// checkNotSource refuses to have the file that p was opened from, or its sidecar, written over.
func (p *Pack) checkNotSource(outputs ...string) error {
	if p.set.Path == "" {
		return nil
	}
	for _, source := range []string{p.set.Path, p.set.Path + record.SidecarSuffix} {
		for _, out := range outputs {
			if fspath.SameFile(out, source) {
				return fmt.Errorf("%s: %w, and the patch is made from it: choose another name", out, fs.ErrExist)
			}
		}
	}
	return nil
}

// differences returns the entries that only next has, and the numbers of those
// that only old has. Both lists are sorted.
func differences(old, next []record.Entry) (fresh []record.Entry, dropped gone) {
	for len(old) > 0 || len(next) > 0 {
		switch {
		case len(old) == 0 || len(next) > 0 && next[0].Hash < old[0].Hash:
			fresh, next = append(fresh, next[0]), next[1:]
		case len(next) > 0 && old[0] == next[0]:
			old, next = old[1:], next[1:]
		default:
			dropped.add(old[0])
			old = old[1:]
		}
	}
	return fresh, dropped
}

func (g *gone) add(e record.Entry) {
	g.hashes = append(g.hashes, uint64(e.Hash))
	if p := e.Record.Parts(); p.Flags&record.Hidden == 0 {
		for _, old := range p.Redirects {
			g.hashes = append(g.hashes, uint64(old.Hash))
		}
		if p.Flags&record.HasID != 0 {
			g.ids = append(g.ids, uint64(p.ID))
		}
	}
}

// stepsFor returns room for a patch's header, and the steps that build an overlay.
func stepsFor(base *Pack, built []byte) ([]byte, error) {
	overlay, err := parse(built)
	if err != nil {
		return nil, err
	}
	w := stepWriter{out: make([]byte, patchHeaderSize), target: built, allowance: int(base.file.stamp.Size)}
	meta, blobs := overlay.metadataBytes()
	w.reuse(step{code: fromBlobs}, base.file.blobBytes(), headerSize+blobs, headerSize+len(meta)-checksumSize)
	at := overlay.first
	for _, e := range overlay.entries() {
		at += entryHeadSize
		was := base.predecessor(e)
		w.reuse(step{code: fromItem, hash: uint64(was.Hash)}, recordBytes(was.Record), at, at+len(e.Record))
		at += len(e.Record)
	}
	w.copy(step{code: fromOverlay}, match{from: headerSize, to: at, length: len(meta)})
	w.literalUpTo(len(built))
	return w.out, nil
}

// predecessor returns the item that e was before a change or a rename, or the zero entry.
func (p *Pack) predecessor(e record.Entry) record.Entry {
	was := p.entry(&p.file.byHash, uint64(e.Hash))
	for _, old := range e.Record.Parts().Redirects {
		if was.Hash == 0 {
			was = p.entry(&p.file.byHash, uint64(old.Hash))
		}
	}
	return was
}

// A step says where bytes are copied from.
type step struct {
	code byte
	hash uint64 // for [fromItem]
}

// A stepWriter spells out all of its target that it is not told to copy.
type stepWriter struct {
	out       []byte
	target    []byte
	done      int // how much of the target the steps in out build
	allowance int // how many more bytes may come from the base before readers refuse the patch
}

// reuse copies what target[start:end] has in common with a part of the base.
func (w *stepWriter) reuse(s step, source []byte, start, end int) {
	for _, m := range matches(source, w.target[start:end]) {
		if m.length <= w.allowance {
			w.allowance -= m.length
			m.to += start
			w.copy(s, m)
		}
	}
}

func (w *stepWriter) copy(s step, m match) {
	w.literalUpTo(m.to)
	w.head(s.code, m.length)
	if w.out = binary.LittleEndian.AppendUint32(w.out, uint32(m.from)); s.code == fromItem {
		w.out = binary.LittleEndian.AppendUint64(w.out, s.hash)
	}
}

func (w *stepWriter) literalUpTo(end int) {
	if literal := w.target[w.done:end]; len(literal) > 0 {
		w.head(fromPatch, len(literal))
		w.out = append(w.out, literal...)
	}
}

func (w *stepWriter) head(code byte, length int) {
	w.out = binary.LittleEndian.AppendUint32(append(w.out, code), uint32(length))
	w.done += length
}
