package pack

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"unsafe"

	"github.com/itemreg/itemreg"
	"github.com/itemreg/itemreg/internal/record"
)

// A patch is a list of steps that build a small pack, the overlay, from the
// patch's bytes and those of the base. The overlay has the new metadata and the
// entries that are new or changed, and its indexes say which numbers are gone.
// docs/file-formats.md gives the format in full. It is always little-endian:
//
//	[patchHeader] │ steps │ CRC-32 (IEEE) of all that comes before
//
// A step is its code (1), the number of bytes that it appends (4), and what the
// list of codes says. The generated readers look into the overlay and then the
// base. This one merges the two into the new pack's very bytes.
const (
	patchMagic   = "IRPT"
	patchVersion = 1

	patchHeaderSize = 40
	stepHeadSize    = 5
)

const (
	fromPatch   = iota // the bytes
	fromItem           // an offset (4) in the record of the base's item with a hash (8)
	fromBlobs          // an offset (4) in the base's blobs
	fromOverlay        // an offset (4) in what has been built
)

type patchHeader struct {
	Magic                          [4]byte
	Version, Order, Inverted, Zero byte
	Size, OverlaySize              uint32
	Base, Result                   stamp
}

var (
	// ErrNotPatch means that a file is something else. A patch that was cut or changed
	// gives [itemreg.ErrDamaged], and one from a later version [itemreg.ErrTooNew].
	ErrNotPatch = errors.New("not a patch")
	// ErrWrongBase means that a sound patch was made for another pack.
	ErrWrongBase = errors.New("the patch is for another pack")
	// ErrIsPatch means that a patch was opened as a pack. It matches [ErrNotPack] too.
	ErrIsPatch = fmt.Errorf("%w but a patch", ErrNotPack)
)

func damagedPatch(format string, args ...any) error {
	return fmt.Errorf("%w (%s): get the patch again, or make it anew with itemreg patch", itemreg.ErrDamaged, fmt.Sprintf(format, args...))
}

// OpenPatched is [Open] followed by [Pack.Patched] with each of the patch files
// in turn. Names come from the sidecar of the last of all these files that has one.
func OpenPatched(path string, patches ...string) (*Pack, error) {
	p, err := Open(path)
	if err != nil {
		return nil, err
	}
	for _, patch := range patches {
		data, err := readFile(patch, checkPatchHeader)
		if err != nil {
			return nil, err
		}
		named := p.set.Path
		if _, err := os.Stat(patch + record.SidecarSuffix); err == nil {
			if named, err = filepath.Abs(patch); err != nil {
				return nil, err
			}
		}
		if p, err = p.patched(data, named); err != nil {
			return nil, fmt.Errorf("%s: %w", patch, err)
		}
	}
	return p, nil
}

// Patched returns the pack that a patch makes of p, which stays as it is. The
// result is an ordinary pack in memory of its own, so it keeps neither p nor the
// patch, and takes the next patch. Its names come from p's sidecar, if any.
//
// It fails with [ErrWrongBase], [ErrNotPatch], [itemreg.ErrDamaged] or [itemreg.ErrTooNew].
func (p *Pack) Patched(patch []byte) (*Pack, error) { return p.patched(patch, p.set.Path) }

func (p *Pack) patched(patch []byte, path string) (*Pack, error) {
	head, err := parsePatch(patch)
	switch {
	case err != nil:
		return nil, err
	case head.Base != p.file.stamp && head.Result == p.file.stamp:
		return nil, fmt.Errorf("%w: this one already has its changes", ErrWrongBase)
	case head.Base != p.file.stamp:
		return nil, fmt.Errorf("%w: use the pack that it was made from, with any earlier patches first, or get the new pack", ErrWrongBase)
	}
	built, err := p.runSteps(patch[patchHeaderSize:len(patch)-checksumSize], int(head.OverlaySize))
	if err != nil {
		return nil, err
	}
	overlay, err := parse(built)
	if errors.Is(err, itemreg.ErrTooNew) {
		return nil, err
	} else if err != nil {
		return nil, damagedPatch("its steps do not build a pack")
	}
	var next *Pack
	merged, err := merge(&p.file, &overlay)
	if err == nil {
		next, err = newPack(merged, path)
	}
	if err != nil || next.file.stamp != head.Result {
		return nil, damagedPatch("it does not give the pack that it was made for")
	}
	return next, nil
}

// checkPatchHeader judges a file that has size bytes and starts with head.
func checkPatchHeader(head []byte, size int64) error {
	switch {
	case size == 0:
		return fmt.Errorf("%w: it is empty", ErrNotPatch)
	case bytes.HasPrefix(head, []byte(magic)):
		return fmt.Errorf("%w but a pack: open it by itself", ErrNotPatch)
	case !bytes.HasPrefix([]byte(patchMagic), head[:min(len(head), len(patchMagic))]):
		return notThat(ErrNotPatch, head, "patch")
	case len(head) < headerSize || size < patchHeaderSize+checksumSize:
		return damagedPatch("it has only %d bytes", size)
	case head[4] > patchVersion && head[6] == ^head[4]:
		return fmt.Errorf("%w: the patch has format %d and this program reads up to %d, so update the program", itemreg.ErrTooNew, head[4], patchVersion)
	case head[4] == 0 || head[5] != 'L' || head[6] != ^head[4] || head[7] != 0:
		return damagedPatch("its header is invalid")
	case size > maxSize:
		return damagedPatch("it is over the limit of 2 GiB")
	}
	if want := int64(binary.LittleEndian.Uint32(head[8:])); want != size {
		return damagedPatch("it has %d bytes, and its header says %d", size, want)
	}
	return nil
}

func parsePatch(patch []byte) (head patchHeader, err error) {
	if err := checkPatchHeader(patch, int64(len(patch))); err != nil {
		return head, err
	}
	end := len(patch) - checksumSize
	if crc32.ChecksumIEEE(patch[:end]) != binary.LittleEndian.Uint32(patch[end:]) {
		return head, damagedPatch("its checksum is wrong")
	}
	if _, err := binary.Decode(patch, binary.LittleEndian, &head); err != nil {
		return head, err
	}
	// An overlay has the metadata twice, and a patch copies no more than the base has.
	if uint64(head.OverlaySize) > min(maxSize, 2*(uint64(head.Size)+uint64(head.Base.Size))) {
		return head, damagedPatch("it would grow to %d bytes", head.OverlaySize)
	}
	return head, nil
}

// runSteps builds the overlay.
func (p *Pack) runSteps(steps []byte, size int) ([]byte, error) {
	operandSizes := [...]int{fromPatch: 0, fromItem: 12, fromBlobs: 4, fromOverlay: 4}
	order, out := binary.LittleEndian, make([]byte, 0, size)
	for len(steps) > 0 {
		code := int(steps[0])
		if code >= len(operandSizes) || len(steps) < stepHeadSize+operandSizes[code] {
			return nil, damagedPatch("a step is unknown or cut short")
		}
		length, operands := uint64(order.Uint32(steps[1:])), steps[stepHeadSize:]
		steps = operands[operandSizes[code]:]
		source, offset := steps, uint64(0)
		if code != fromPatch {
			offset = uint64(order.Uint32(operands))
		}
		switch code {
		case fromItem:
			source = recordBytes(p.entry(&p.file.byHash, order.Uint64(operands[4:])).Record)
		case fromBlobs:
			source = p.file.blobBytes()
		case fromOverlay:
			source = out
		}
		if offset+length > uint64(len(source)) || length > uint64(size-len(out)) {
			return nil, damagedPatch("a step is out of range")
		}
		if out = append(out, source[offset:][:length]...); code == fromPatch {
			steps = steps[length:]
		}
	}
	if len(out) != size {
		return nil, damagedPatch("its steps end early")
	}
	return out, nil
}

// recordBytes returns a record's bytes in place, for reading only.
func recordBytes(r record.Record) []byte { return unsafe.Slice(unsafe.StringData(string(r)), len(r)) }

// merge returns the pack that has the entries of the overlay, and those of the base that it does not cover.
func merge(base, overlay *file) ([]byte, error) {
	set := overlay.meta.set()
	set.Entries = slices.DeleteFunc(base.entries(), func(e record.Entry) bool {
		_, covered := overlay.byHash.find(uint64(e.Hash))
		return covered
	})
	set.Entries = append(set.Entries, overlay.entries()...)
	slices.SortFunc(set.Entries, func(a, b record.Entry) int { return cmp.Compare(a.Hash, b.Hash) })
	return encode(set, overlay.format(), overlay.meta.dataVersion, overlay.big, gone{})
}
