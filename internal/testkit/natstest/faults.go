package natstest

import (
	"errors"
	"os"

	"github.com/nats-io/nats-server/v2/server"
)

// Backup stops all nodes, copies their data to dir, and starts them again.
func (c *Cluster) Backup(dir string) error {
	return c.whileStopped(func() error { return os.CopyFS(dir, os.DirFS(c.dir)) })
}

// Restore stops all nodes, and starts them again with the data of a backup.
func (c *Cluster) Restore(dir string) error {
	return c.whileStopped(func() error {
		if err := os.RemoveAll(c.dir); err != nil {
			return err
		}
		return os.CopyFS(c.dir, os.DirFS(dir))
	})
}

func (c *Cluster) whileStopped(fn func() error) error {
	for i := range c.nodes {
		c.Stop(i)
	}
	if err := fn(); err != nil {
		return err
	}
	return c.startAll()
}

// Limits are those of an account. Zero means none.
type Limits struct {
	Store, Stream    int64 // bytes, for all streams together and for each
	MaxBytesRequired bool
}

// Limit sets the limits of the default account, until the nodes stop.
func (c *Cluster) Limit(l Limits) (err error) {
	if l.Store == 0 {
		l.Store = -1
	}
	for _, n := range c.nodes {
		err = errors.Join(err, n.running.Load().GlobalAccount().UpdateJetStreamLimits(map[string]server.JetStreamAccountLimits{"": {
			MaxStore: l.Store, StoreMaxStreamBytes: l.Stream, MaxBytesRequired: l.MaxBytesRequired,
			MaxMemory: -1, MaxStreams: -1, MaxConsumers: -1, MaxAckPending: -1,
		}}))
	}
	return err
}
