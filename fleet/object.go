package fleet

// An object is a ZIP archive of a release copy, items.db, and its sidecar,
// items.db.names, unless names were left out. If the registry has release rules,
// release_rules.json holds them for a promotion, and no follower unpacks it.
//
// Its name is CHANNEL/SHA256. No two releases may share a name, or pruning one would
// take the object from the other. So the archive's comment is random, and a promoted
// copy, whose bytes must stay as they are, is named CHANNEL.RANDOM/SHA256.

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/itemreg/itemreg"
)

const (
	copyName    = "items.db"
	namesSuffix = ".names"
	rulesName   = "release_rules.json"
	// chunkSize is half of the largest message that NATS takes by default.
	chunkSize = 512 << 10
	// maxUnpacked bounds each file of an object.
	maxUnpacked = 16 << 30
	// replicaLag is how long a replica may lack what its leader has acknowledged.
	replicaLag = 2 * time.Second
)

// errDamaged means that an object is not what was published.
var errDamaged = errors.New("its object in NATS is damaged")

func damaged(why any) error {
	return permanent{fmt.Errorf("%w (%v): publish it again", errDamaged, why)}
}

func objectName(channel string, data []byte) string {
	return fmt.Sprintf("%s/%x", channel, sha256.Sum256(data))
}

func promotedName(channel string, data []byte) string {
	return objectName(channel+"."+rand.Text(), data)
}

func belongsTo(object, channel string) bool {
	return strings.HasPrefix(object, channel+"/") || strings.HasPrefix(object, channel+".")
}

// contentOf identifies the release copy at path, which holds s.
func contentOf(s *itemreg.Snapshot, path string) (string, error) {
	sum := sha256.New()
	_, _ = fmt.Fprintf(sum, "%016x %d\n", s.Digest(), s.Revision())
	if err := copyFile(sum, path+namesSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:16]), nil
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

// zipCopy makes the object of the release copy at path.
func zipCopy(path, rules string) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, suffix := range []string{"", namesSuffix} {
		if _, err := os.Stat(path + suffix); suffix != "" && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		w, err := archive.Create(copyName + suffix)
		if err != nil {
			return nil, err
		}
		if err := copyFile(w, path+suffix); err != nil {
			return nil, err
		}
	}
	if rules != "" {
		w, err := archive.Create(rulesName)
		if err == nil {
			_, err = io.WriteString(w, rules)
		}
		if err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.SetComment(rand.Text()), archive.Close())
	return out.Bytes(), err
}

// unzipCopy writes an object's files into an empty folder, and returns the path
// of the release copy.
func unzipCopy(data []byte, dir string) (string, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", damaged(err)
	}
	found := false
	for _, file := range archive.File {
		if file.Name != copyName && file.Name != copyName+namesSuffix {
			continue
		} else if file.UncompressedSize64 > maxUnpacked {
			return "", fmt.Errorf("the release is larger than the limit of %d GiB", maxUnpacked>>30)
		}
		if err := unzipFile(file, filepath.Join(dir, file.Name)); errors.As(err, new(*fs.PathError)) {
			return "", err
		} else if err != nil {
			return "", damaged(err)
		}
		found = found || file.Name == copyName
	}
	if !found {
		return "", damaged("it holds no " + copyName)
	}
	return filepath.Join(dir, copyName), nil
}

// unzipRules returns an object's release rules, or "".
func unzipRules(data []byte) (string, error) {
	const most = 64 << 20 // what is cut off there fails to decode
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return "", damaged(err)
	}
	file, err := archive.Open(rulesName)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	} else if err != nil {
		return "", damaged(err)
	}
	rules, err := io.ReadAll(io.LimitReader(file, most))
	return string(rules), errors.Join(err, file.Close())
}

// sameRules reports whether two objects carry the same release rules.
func sameRules(a, b []byte) bool {
	x, errA := unzipRules(a)
	y, errB := unzipRules(b)
	return errA == nil && errB == nil && x == y
}

func unzipFile(file *zip.File, path string) error {
	in, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = in.Close() }()
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in) // the reader stops at the size in the header
	return errors.Join(err, out.Close())
}

// download returns a release's object, verified. It asks for one chunk after
// another, where the store's own Get would create a consumer: any replica can
// answer, a lost node costs one chunk, and a thousand followers put no work on
// the cluster's leader.
func (f *Fleet) download(ctx context.Context, b *buckets, r Release) ([]byte, error) {
	var missingSince time.Time
	lagging := func(err, missing error, what string) error {
		if !errors.Is(err, missing) {
			missingSince = time.Time{}
			return err
		} else if missingSince.IsZero() {
			missingSince = time.Now()
		} else if time.Since(missingSince) > replicaLag {
			return damaged(what + " is missing")
		}
		return errors.New(what + " has not reached every node")
	}
	info, err := ask(ctx, f, func(ctx context.Context) (*jetstream.ObjectInfo, error) {
		info, err := b.releases.GetInfo(ctx, r.Object)
		if errors.Is(err, jetstream.ErrBadObjectMeta) || err == nil && !validName.MatchString(info.NUID) {
			return nil, damaged("its description is malformed")
		}
		return info, lagging(err, jetstream.ErrObjectNotFound, "it")
	})
	if err != nil {
		return nil, err
	}
	var data []byte
	for n, next := uint32(0), uint64(1); n < info.Chunks && int64(len(data)) < r.Size; n++ {
		err := f.retry(ctx, transferTime(min(r.Size, chunkSize)), func(ctx context.Context) error {
			chunk, err := b.chunks.GetMsg(ctx, next, jetstream.WithGetMsgSubject(f.chunkSubject(info.NUID)))
			if err == nil {
				data, next = append(data, chunk.Data...), chunk.Sequence+1
			}
			return lagging(err, jetstream.ErrMsgNotFound, "a chunk")
		})
		if err != nil {
			return nil, err
		}
	}
	if prefix, _, _ := strings.Cut(r.Object, "/"); objectName(prefix, data) != r.Object {
		return nil, damaged("its SHA-256 differs")
	}
	return data, nil
}
