package natstest

import (
	"bufio"
	"context"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// A server tells the time in JSON and headers, and in the reply subject of each
// message that a consumer delivers.
var (
	timeAsText  = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)
	timeInReply = regexp.MustCompile(`(\$JS\.ACK\.\S+\.)(\d{19})(\.)`)
)

const toTheSecond = "2006-01-02T15:04:05"

// SkewedURL returns an address of the first node at which its clock seems to be
// ahead by skew, in whole seconds. It is not for TLS, nor for binary messages.
func (c *Cluster) SkewedURL(skew time.Duration) (string, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", loopback+":0")
	if err != nil {
		return "", err
	}
	c.others = append(c.others, listener)
	go c.nodes[0].serve(listener, clientAddr, func(to io.Writer, from io.Reader) {
		for lines := bufio.NewReader(from); ; {
			line, err := lines.ReadBytes('\n')
			if _, writeErr := to.Write(shift(line, skew)); err != nil || writeErr != nil {
				return
			}
		}
	})
	return "nats://" + listener.Addr().String(), nil
}

// shift keeps the length of the line, which the protocol has announced.
func shift(line []byte, skew time.Duration) []byte {
	line = timeAsText.ReplaceAllFunc(line, func(text []byte) []byte {
		t, err := time.Parse(toTheSecond, string(text))
		if err != nil || t.IsZero() {
			return text
		}
		return t.Add(skew).AppendFormat(nil, toTheSecond)
	})
	return timeInReply.ReplaceAllFunc(line, func(text []byte) []byte {
		parts := timeInReply.FindSubmatch(text)
		nanos, _ := strconv.ParseInt(string(parts[2]), 10, 64)
		return slices.Concat(parts[1], strconv.AppendInt(nil, nanos+int64(skew), 10), parts[3])
	})
}
