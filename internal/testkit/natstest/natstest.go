// Package natstest runs real NATS servers inside a test or a benchmark, on
// loopback.
//
// Each node is reached through listeners that last as long as its cluster. So a
// node that has stopped keeps its addresses, and no other program can take them.
package natstest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	loopback     = "127.0.0.1"
	startTimeout = time.Minute
)

// A Cluster is one server with JetStream, or several.
type Cluster struct {
	dir       string
	configure func(*server.Options)
	nodes     []*node
	others    []net.Listener
}

type node struct {
	running         atomic.Pointer[server.Server]
	clients, routes net.Listener
}

// Start runs size servers that keep their data under dir, and waits until
// JetStream is ready. configure may be nil.
func Start(dir string, size int, configure func(*server.Options)) (_ *Cluster, err error) {
	c := &Cluster{dir: dir, configure: configure}
	defer func() {
		if err != nil {
			c.Close()
		}
	}()
	for range size {
		n := new(node)
		if n.clients, err = n.relay(clientAddr); err != nil {
			return nil, err
		}
		if n.routes, err = n.relay(func(s *server.Server) net.Addr { return s.ClusterAddr() }); err != nil {
			return nil, errors.Join(err, n.clients.Close())
		}
		c.nodes = append(c.nodes, n)
	}
	if err := c.startAll(); err != nil {
		return nil, err
	}
	return c, nil
}

func clientAddr(s *server.Server) net.Addr { return s.Addr() }

func (c *Cluster) startAll() error {
	for i := range c.nodes {
		if err := c.Restart(i); err != nil {
			return err
		}
	}
	for deadline := time.Now().Add(startTimeout); len(c.nodes) > 1 && !c.formed(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return errors.New("the NATS cluster elected no leader")
		}
	}
	return nil
}

func (c *Cluster) formed() bool {
	led := false
	for _, n := range c.nodes {
		s := n.running.Load()
		if !s.JetStreamIsCurrent() {
			return false
		}
		led = led || len(s.JetStreamClusterPeers()) == len(c.nodes)
	}
	return led
}

// relay passes connections on to the node while it runs, and drops them otherwise.
func (n *node) relay(target func(*server.Server) net.Addr) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopback+":0")
	if err != nil {
		return nil, err
	}
	go n.serve(listener, target, func(to io.Writer, from io.Reader) { _, _ = io.Copy(to, from) })
	return listener, nil
}

// serve relays until the listener is closed. answer copies what the node sends.
func (n *node) serve(listener net.Listener, target func(*server.Server) net.Addr, answer func(io.Writer, io.Reader)) {
	pass := func(in net.Conn) {
		defer func() { _ = in.Close() }()
		s := n.running.Load()
		if s == nil {
			return
		}
		out, err := new(net.Dialer).DialContext(context.Background(), "tcp", target(s).String())
		if err != nil {
			return
		}
		go func() {
			_, _ = io.Copy(out, in)
			_ = out.Close()
		}()
		answer(in, out)
	}
	for in, err := listener.Accept(); err == nil; in, err = listener.Accept() {
		go pass(in)
	}
}

// Restart starts a node that has stopped, with its data.
func (c *Cluster) Restart(i int) error {
	n, name := c.nodes[i], fmt.Sprint("node", i)
	options := &server.Options{
		ServerName: name, Host: loopback, Port: server.RANDOM_PORT, ClientAdvertise: n.clients.Addr().String(),
		JetStream: true, StoreDir: filepath.Join(c.dir, name), JetStreamMaxStore: 1 << 30, JetStreamMaxMemory: 64 << 20,
		NoLog: true, NoSigs: true, AuthTimeout: startTimeout.Seconds(), TLSTimeout: startTimeout.Seconds(),
	}
	if len(c.nodes) > 1 {
		options.Cluster = server.ClusterOpts{Name: "test", Host: loopback, Port: server.RANDOM_PORT, Advertise: n.routes.Addr().String()}
		for _, other := range c.nodes {
			if other != n {
				options.Routes = append(options.Routes, &url.URL{Scheme: "nats", Host: other.routes.Addr().String()})
			}
		}
	}
	if c.configure != nil {
		c.configure(options)
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.Start()
	if !s.ReadyForConnections(startTimeout) {
		s.Shutdown()
		return fmt.Errorf("NATS %s did not start", name)
	}
	n.running.Store(s)
	return nil
}

// Stop shuts a node down, if it runs.
func (c *Cluster) Stop(i int) {
	if s := c.nodes[i].running.Swap(nil); s != nil {
		s.Shutdown()
		s.WaitForShutdown()
	}
}

// Leader returns the node that leads a stream of the default account, or -1.
func (c *Cluster) Leader(stream string) int {
	for i, n := range c.nodes {
		if s := n.running.Load(); s != nil && s.JetStreamIsStreamLeader(server.DEFAULT_GLOBAL_ACCOUNT, stream) {
			return i
		}
	}
	return -1
}

// URL returns the addresses of all nodes, separated by commas.
func (c *Cluster) URL() string {
	var urls []string
	for _, n := range c.nodes {
		urls = append(urls, "nats://"+n.clients.Addr().String())
	}
	return strings.Join(urls, ",")
}

// Close stops all nodes for good.
func (c *Cluster) Close() {
	for i := range c.nodes {
		c.Stop(i)
	}
	for _, n := range c.nodes {
		_, _ = n.clients.Close(), n.routes.Close()
	}
	for _, listener := range c.others {
		_ = listener.Close()
	}
}
