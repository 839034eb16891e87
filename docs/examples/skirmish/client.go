package main

import (
	"errors"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
)

// client stands for a player's program. It shares only the network with the server.
type client struct {
	socket *socket
	ended  chan struct{}

	mu sync.Mutex // for the rest
	*ecs.World
	components
	copies *replica.Client
	err    error
}

func connect(server netip.AddrPort, loss float64, seed uint64) (c *client, err error) {
	c = &client{World: ecs.NewWorld(ecs.WithWorkers(1)), ended: make(chan struct{})}
	c.components = newComponents(c.World)
	if c.copies, err = replica.NewClient(c.World, parts...); err == nil {
		c.socket, err = listen(loss, seed)
	}
	if err != nil {
		return nil, errors.Join(err, c.Close())
	}
	go c.follow(server)
	return c, nil
}

// follow applies packets as they come, and answers each burst of them.
func (c *client) follow(server netip.AddrPort) {
	defer close(c.ended)
	packet := make([]byte, 1500)
	for {
		n, from, err := c.socket.ReadFromUDPAddrPort(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		c.mu.Lock()
		if errors.Is(err, os.ErrDeadlineExceeded) {
			c.socket.send(c.copies.AppendAck(packet[:0]), server)
			_ = c.socket.SetReadDeadline(time.Time{})
		} else if err == nil && plain(from) == server {
			c.err = errors.Join(c.err, c.copies.Receive(packet[:n]))
			_ = c.socket.SetReadDeadline(time.Now().Add(200 * time.Microsecond))
		}
		c.mu.Unlock()
	}
}

func (c *client) leave() {
	c.socket.Close()
	<-c.ended
	c.Close()
}
