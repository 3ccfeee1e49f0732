package value

import (
	"bytes"
	"strings"
	"testing"

	"github.com/vmihailenco/msgpack/v5"
)

func TestAppendGivesWhatTheLibraryDoes(t *testing.T) {
	same := func(got []byte, write func(*msgpack.Encoder) error) {
		t.Helper()
		var want bytes.Buffer
		if err := write(msgpack.NewEncoder(&want)); err != nil || !bytes.HasPrefix(got, want.Bytes()) {
			t.Errorf("%.12x, want %.12x (%v)", got, want.Bytes(), err)
		}
	}
	for shift := range 64 {
		for _, n := range []int64{1<<shift - 1, 1 << shift, -1 << shift, -1<<shift - 1} {
			same(AppendInt(nil, n), func(e *msgpack.Encoder) error { return e.EncodeInt(n) })
			same(AppendUint(nil, uint64(n)), func(e *msgpack.Encoder) error { return e.EncodeUint(uint64(n)) })
			same(AppendFloat(nil, float64(n)/3), func(e *msgpack.Encoder) error { return e.EncodeFloat64(float64(n) / 3) })
			if n < 0 || n > 1<<17 {
				continue
			}
			text := strings.Repeat("x", int(n))
			same(AppendText(nil, text), func(e *msgpack.Encoder) error { return e.EncodeString(text) })
			same(AppendBytes(nil, text), func(e *msgpack.Encoder) error { return e.EncodeBytes([]byte(text)) })
			same(AppendListHead(nil, int(n)), func(e *msgpack.Encoder) error { return e.EncodeArrayLen(int(n)) })
			same(AppendMapHead(nil, int(n)), func(e *msgpack.Encoder) error { return e.EncodeMapLen(int(n)) })
			same(AppendRef(nil, Ref{Name: text}), func(e *msgpack.Encoder) error { return e.EncodeExtHeader(refExtension, 8+int(n)) })
		}
	}
}
