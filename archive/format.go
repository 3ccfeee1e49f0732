package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"sync"
)

// The format:
//
//	offset  size
//	0       4     "IRAR"
//	4       1     format version, 1
//	5       1     byte order: 'L' or 'B'
//	6       2     zero
//	8       8     length of the body
//	16      ...   body: the root object, then each object behind a pointer, in
//	              the order in which they were first pointed to
//	end-4   4     CRC-32 (IEEE) of all that comes before
//
// Numbers have their own size, no padding and the header's byte order. A varint
// is unsigned LEB128 in both orders.
//
//	object     its version in one byte, then what its Archive method wrote
//	bool       one byte, 0 or 1
//	int, uint  as 64 bits
//	string     varint length, bytes
//	slice      varint 0 for nil, else length+1; elements
//	map        as a slice of key, value, key, value... sorted by key
//	pointer    varint 0 for nil, 1 for a new object, n+2 for object n, the root being 0
//	interface  a pointer. If its object is new, a varint follows: 0 and the
//	           type's name as a string, or n+1 for the nth such name, from 0
const (
	magic         = "IRAR"
	formatVersion = 1
	headerSize    = 16
	checksumSize  = 4
)

var machineIsBig = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

// Options adjust a save or load. Nil means the zero value.
type Options struct {
	// BigEndian saves in big-endian order instead of little-endian. A load
	// follows the header, and swaps bytes only if that order isn't the machine's.
	BigEndian bool

	// Types names the types that may be behind an [Interface], each given as
	// a pointer, which may be nil: {"sword": (*Sword)(nil)}. The data holds the
	// names, so keep them when the Go types are renamed.
	Types map[string]Archiver
}

// pool hands the memory of one save or load on to the next.
var pool = sync.Pool{New: func() any { return new(Archive) }}

// release forgets the caller's values, and keeps buf for a later save.
func (a *Archive) release(buf []byte) {
	*a = Archive{buf: buf[:0], graph: a.emptied()}
	pool.Put(a)
}

// Marshal returns the archive of v, which is a pointer, and of all that it
// points to. The same values give the same bytes.
func Marshal(v Archiver, opts *Options) (data []byte, err error) {
	err = save(v, opts, func(b []byte) error {
		data = bytes.Clone(b)
		return nil
	})
	return data, err
}

// Save writes what [Marshal] returns in one call of w.Write, or nothing if v
// can't be saved.
func Save(w io.Writer, v Archiver, opts *Options) error {
	return save(v, opts, func(b []byte) error {
		_, err := w.Write(b)
		return err
	})
}

func save(v Archiver, opts *Options, emit func([]byte) error) error {
	if opts == nil {
		opts = &Options{}
	}
	a := pool.Get().(*Archive)
	defer func() { a.release(a.buf) }()
	a.swap = opts.BigEndian != machineIsBig

	mark, order := byte('L'), binary.ByteOrder(binary.LittleEndian)
	if opts.BigEndian {
		mark, order = 'B', binary.BigEndian
	}
	a.buf = append(append(a.buf, magic...), formatVersion, mark, 0, 0)
	a.put64(0)
	a.walk(v, opts.Types)
	a.checkSaved()
	if a.err != nil {
		return a.err
	}
	order.PutUint64(a.buf[8:], uint64(len(a.buf)-headerSize))
	a.put32(crc32.ChecksumIEEE(a.buf))
	return emit(a.buf)
}

// Unmarshal loads v, which is a pointer, from data that is exactly one archive.
// It keeps no reference to data. Fields that the Archive methods don't mention
// are left as they are, and are zero in new objects.
//
// The checksum is verified before v is touched, but a later error leaves v
// partly loaded: load into a new value, and use it only on success.
func Unmarshal(data []byte, v Archiver, opts *Options) error {
	order, size, err := parseHeader(data)
	if err != nil {
		return err
	}
	if int64(len(data)) != size {
		return fmt.Errorf("%w: it has %d bytes, and its header says %d", ErrDamaged, len(data), size)
	}
	end := len(data) - checksumSize
	if order.Uint32(data[end:]) != crc32.ChecksumIEEE(data[:end]) {
		return fmt.Errorf("%w: its checksum is wrong", ErrDamaged)
	}
	if opts == nil {
		opts = &Options{}
	}
	a := pool.Get().(*Archive)
	defer a.release(a.buf)
	a.buf, a.pos, a.loading = data[:end:end], headerSize, true
	a.swap, a.elements = (order == binary.BigEndian) != machineIsBig, end-headerSize
	a.walk(v, opts.Types)
	if a.pos < end {
		a.mismatch("%d bytes are left over: raise a type's version when its fields change", end-a.pos)
	}
	for i := 0; i < len(a.after) && a.err == nil; i++ {
		a.after[i]()
	}
	return a.err
}

// Load is [Unmarshal] of the next archive in r, and reads no further. It
// returns an error that matches both [ErrDamaged] and [io.EOF] if r has ended.
func Load(r io.Reader, v Archiver, opts *Options) error {
	// The buffer grows as bytes arrive, never by what the header claims.
	var data bytes.Buffer
	if _, err := io.CopyN(&data, r, headerSize); errors.Is(err, io.EOF) && data.Len() == 0 {
		return fmt.Errorf("%w: it is empty (%w)", ErrDamaged, err)
	} else if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	_, size, err := parseHeader(data.Bytes())
	if err != nil {
		return err
	}
	if _, err := io.CopyN(&data, r, size-headerSize); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return Unmarshal(data.Bytes(), v, opts)
}

// parseHeader returns the byte order and the size that the whole archive claims.
func parseHeader(data []byte) (order binary.ByteOrder, size int64, err error) {
	if n := min(len(data), len(magic)); string(data[:n]) != magic[:n] {
		return nil, 0, fmt.Errorf("%w: it starts with %q, not %q", ErrNotArchive, data[:n], magic)
	}
	if len(data) < headerSize {
		return nil, 0, fmt.Errorf("%w: it has %d bytes, too few for a header", ErrDamaged, len(data))
	}
	if data[4] > formatVersion {
		return nil, 0, fmt.Errorf("archive format: %w", newerError(int(data[4]), formatVersion))
	}
	if order = binary.LittleEndian; data[5] == 'B' {
		order = binary.BigEndian
	}
	body := order.Uint64(data[8:])
	if data[4] == 0 || data[5] != 'L' && data[5] != 'B' || data[6]|data[7] != 0 || body > math.MaxInt64-headerSize-checksumSize {
		return nil, 0, fmt.Errorf("%w: its header is invalid", ErrDamaged)
	}
	return order, int64(body) + headerSize + checksumSize, nil
}
