// Package inspect shows a running world in a browser: a live picture, every entity, the systems' times and
// plots. The page can pause the run, step it, and go back in time.
//
// Requests are served at the end of each [ecs.World.Update], so watching changes no result. The page is
// embedded in the program, and fetches nothing from elsewhere.
package inspect

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
)

// Config says where the page is served, and what it may do.
type Config struct {
	// Address is a host and port, such as "localhost:8080". With no host it is loopback, and with no port any
	// free one. The connection is not encrypted, so reach another machine through an SSH tunnel.
	Address string
	// Edit lets the page change values, and go on from a step in the past.
	Edit bool
	// Rewind is the most bytes to spend on copies of the last steps, of which there are at most 1,000. 0 keeps none.
	// It counts one more copy for the step that is being looked at, but not what managed values point to.
	Rewind int64
	// Tables without a Query are plotted, beside the number of entities and the numbers in the resources.
	Tables []*record.Table
}

// Inspector serves the page for one world. Make its calls where the world is updated, between updates.
type Inspector struct {
	// Only the world's goroutine uses these.
	world  *ecs.World
	edit   bool
	cancel func()
	serial uint64 // counts the changes to what is shown
	types  map[*ecs.World]*types
	pace
	past
	watches
	plots

	// These are shared with the handlers.
	url, token, host string
	server           *http.Server
	jobs             chan job
	closed           chan struct{}
	pages            atomic.Int32 // that are open
	lastSeen         atomic.Int64 // as a time since start
	start            time.Time
	downloading      atomic.Bool
	frames           frameClock
	canvases         sync.Pool
}

// Serve starts to serve a world's page, at [Inspector.URL]. Close the inspector when done.
func Serve(w *ecs.World, config Config) (*Inspector, error) {
	if config.Rewind < 0 {
		return nil, fmt.Errorf("inspect: Config.Rewind is %d, and cannot be negative", config.Rewind)
	} else if slices.Contains(config.Tables, nil) {
		return nil, errors.New("inspect: one of Config.Tables is nil")
	}
	host, port, err := net.SplitHostPort(config.Address)
	if err != nil && strings.Trim(config.Address, "0123456789") == "" {
		port = config.Address
	} else if err != nil {
		host = strings.Trim(config.Address, "[]")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), cmp.Or(port, "0")))
	if err != nil {
		return nil, fmt.Errorf("inspect: %w", err)
	}
	at := *listener.Addr().(*net.TCPAddr)
	if at.IP.IsUnspecified() {
		at.IP = net.IPv4(127, 0, 0, 1)
	}
	in := &Inspector{
		world: w, edit: config.Edit, serial: 1, past: past{budget: config.Rewind}, plots: plots{tables: slices.Clone(config.Tables)},
		token: rand.Text(), host: host, jobs: make(chan job, 16), closed: make(chan struct{}), start: time.Now(),
	}
	in.url, in.cancel = "http://"+at.String()+"/"+in.token+"/", w.OnUpdate(in.afterUpdate)
	in.remember()
	in.sample()
	in.server = &http.Server{Handler: in.handler(), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	go in.server.Serve(listener) // which returns at Close
	return in, nil
}

// URL returns the address to open. It holds a secret token, without which every request is refused.
func (in *Inspector) URL() string { return in.url }

// Pause stops the run here, as a breakpoint does. It serves the page until that says to go on, or has been
// opened and closed again. Call it before the first update, or after the last, to look at a short run.
func (in *Inspector) Pause() {
	if in.isClosed() {
		return
	}
	in.paused, in.granted, in.awaited = true, 0, in.pages.Load() == 0
	in.changed()
	in.remember()
	in.sample()
	in.attend()
}

func (in *Inspector) isClosed() bool {
	select {
	case <-in.closed:
		return true
	default:
		return false
	}
}

// Close stops serving, and frees the copies of past steps. A second Close does nothing.
func (in *Inspector) Close() error {
	if in.isClosed() {
		return nil
	}
	close(in.closed)
	in.cancel()
	in.watches.clear()
	return errors.Join(in.server.Close(), in.past.close())
}
