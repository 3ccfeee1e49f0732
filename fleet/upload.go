package fleet

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"slices"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// upload stores an object and reads it back, because the store does not notice
// every chunk that is lost while its leader changes.
func (f *Fleet) upload(ctx context.Context, b *buckets, r Release, data []byte) error {
	for tries := 1; ; tries++ {
		id := "" // of the last try's chunks
		purge := func(ctx context.Context) error {
			if id == "" {
				return nil
			}
			return b.chunks.Purge(ctx, jetstream.WithPurgeSubject(f.chunkSubject(id)))
		}
		// A try that lost an answer waits out its time, so the first counts on a faster link.
		err := f.retry(ctx, transferTime(r.Size/4), func(ctx context.Context) error {
			if err := purge(ctx); err != nil {
				return err
			}
			id = rand.Text()
			return f.put(ctx, r.Object, id, data)
		})
		if err == nil {
			if _, err = f.download(ctx, b, r); err == nil {
				return nil
			}
		}
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), pruneTimeout)
		_ = f.retry(last, requestTimeout, purge) // or a later publish sweeps them
		cancel()
		if !errors.Is(err, errDamaged) || tries == 3 {
			return err
		}
	}
}

// put writes an object as the store's own Put does. That keeps the id of the
// chunks to itself, and leaves them to fill the store if its time runs out.
func (f *Fleet) put(ctx context.Context, name, id string, data []byte) error {
	size := min(chunkSize, max(1024, f.conn.MaxPayload()/2))
	sum := sha256.New()
	info := jetstream.ObjectInfo{
		ObjectMeta: jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(size)}},
		Bucket:     f.releasesBucket(), NUID: id, Size: uint64(len(data)),
	}
	for chunk := range slices.Chunk(data, int(size)) {
		if _, err := f.js.Publish(ctx, f.chunkSubject(id), chunk); err != nil {
			return err
		}
		sum.Write(chunk)
		info.Chunks++
	}
	info.Digest = jetstream.GetObjectDigestValue(sum)
	description, err := json.Marshal(info)
	if err != nil {
		return permanent{err}
	}
	_, err = f.js.PublishMsg(ctx, &nats.Msg{
		Subject: f.descriptionSubject(name), Data: description,
		Header: nats.Header{jetstream.MsgRollup: {jetstream.MsgRollupSubject}},
	})
	return err
}
