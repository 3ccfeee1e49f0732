package sidecar

import (
	"bufio"
	"bytes"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/itemreg/itemreg/internal/syntax/charset"
	"github.com/itemreg/itemreg/internal/syntax/namelist"
	"github.com/itemreg/itemreg/strhash"
)

// A Symbolizer puts names beside the hashes in a log. The zero value knows no
// names. Copy may run concurrently with other calls of Copy, but not with Add.
type Symbolizer struct {
	names map[strhash.Hash][]string
}

// Add gives a hash a name. A hash that is given several is shown with them all;
// of names that differ only in case, the first is kept.
func (s *Symbolizer) Add(hash strhash.Hash, name string) {
	if hash == 0 || slices.ContainsFunc(s.names[hash], func(n string) bool { return strhash.Fold(n) == strhash.Fold(name) }) {
		return
	}
	if s.names == nil {
		s.names = map[strhash.Hash][]string{}
	}
	s.names[hash] = append(s.names[hash], name)
}

// A Match is a number in a log that is the hash of a known name.
type Match struct {
	Line  int // from 1
	Hash  strhash.Hash
	Names []string // shared: don't change them
}

// Copy copies src to dst and writes " (name)" after each number that is a known
// hash: in hex with or without 0x, or in decimal, and signed or unsigned at 32
// or 64 bits. No other byte is added or changed. UTF-16 or UTF-32 with a byte order
// mark stays what it is. If found isn't nil, it is called for each such number.
//
// What has been read is written before the next read, so Copy can follow a
// growing log, and its memory doesn't depend on the length of a line.
func (s *Symbolizer) Copy(dst io.Writer, src io.Reader, found func(Match)) error {
	in := bufio.NewReader(src)
	stored, err := charset.OfStream(in)
	if err != nil {
		return err
	}
	src, dst = stored.Reader(in), stored.Writer(dst)
	scan := scanner{names: s.names, found: found, line: 1}
	buf := make([]byte, 64<<10)
	var out []byte
	for {
		n, readErr := src.Read(buf)
		out = scan.annotate(out[:0], buf[:n])
		if readErr == io.EOF {
			out = scan.endWord(out)
		}
		if len(out) > 0 {
			if _, err := dst.Write(out); err != nil {
				return err
			}
		}
		if readErr == io.EOF {
			return nil
		}
		if readErr != nil {
			return readErr
		}
	}
}

// maxWord is longer than any hash with its prefix and suffix.
const maxWord = 32

// A scanner finds words, which are runs of ASCII letters and digits. A name goes
// after its word, so no input is ever held back.
type scanner struct {
	names map[strhash.Hash][]string
	found func(Match)
	line  int

	word     []byte // at most maxWord+1 bytes
	negative bool   // the word follows a minus
	fraction bool   // the word follows a digit and a point
	escape   bool   // inside a terminal colour code such as ESC [ 3 1 m
	last     [2]byte
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func (s *scanner) annotate(out, chunk []byte) []byte {
	for _, c := range chunk {
		previous := s.last[1]
		switch {
		case s.escape && c != '\n':
			s.escape = isDigit(c) || c == ';' || c == ':'
		case previous == '\\' && (c == 'n' || c == 't' || c == 'r'):
			// An escape in a quoted string, not the start of a word.
		case c|0x20 == 'x' && previous == '0' && len(s.word) > 1 && !isDigit(s.last[0]):
			// 0x starts a number even straight after letters, as in "id0x1f".
			s.word, s.negative, s.fraction = append(s.word[:0], '0', c), false, false
		case isDigit(c) || isLetter(c):
			if len(s.word) == 0 {
				s.negative, s.fraction = previous == '-', previous == '.' && isDigit(s.last[0])
			}
			if len(s.word) <= maxWord {
				s.word = append(s.word, c)
			}
		default:
			out = s.endWord(out)
			s.escape = c == '[' && previous == 0x1b
			if c == '\n' {
				s.line++
			}
		}
		s.last = [2]byte{previous, c}
		out = append(out, c)
	}
	return out
}

func (s *scanner) endWord(out []byte) []byte {
	word := s.word
	s.word = s.word[:0]
	if len(word) == 0 || len(word) > maxWord {
		return out
	}
	word = bytes.TrimRight(word, "uUlL") // the suffixes of C and C#
	var hash strhash.Hash
	if len(word) > 2 && word[0] == '0' && word[1]|0x20 == 'x' {
		hash = s.known(word[2:], 16)
	} else if !s.fraction {
		if hash = s.known(word, 10); hash == 0 {
			hash = s.known(word, 16)
		}
	}
	if hash == 0 {
		return out
	}
	if s.found != nil {
		s.found(Match{s.line, hash, s.names[hash]})
	}
	return append(append(append(out, " ("...), strings.Join(s.names[hash], " or ")...), ')')
}

// known returns the named hash that the digits stand for, or zero.
func (s *scanner) known(digits []byte, base uint64) strhash.Hash {
	n, ok := parseUint(digits, base)
	if !ok {
		return 0
	}
	// A minus may be a sign or only a hyphen, so both readings are tried.
	h := strhash.Hash(n)
	if s.negative && n <= 1<<63 {
		if signed := namelist.Narrow(-h); s.names[signed] != nil {
			return signed
		}
	}
	if h = namelist.Narrow(h); s.names[h] != nil {
		return h
	}
	return 0
}

// parseUint differs from strconv's in allocating nothing when it fails, which
// it does for most words of a log.
func parseUint(digits []byte, base uint64) (n uint64, ok bool) {
	for _, c := range digits {
		digit := uint64(c - '0')
		if !isDigit(c) {
			digit = uint64((c|0x20)-'a') + 10
		}
		over, shifted := bits.Mul64(n, base)
		if n = shifted + digit; digit >= base || over != 0 || n < shifted {
			return 0, false
		}
	}
	return n, true
}
