package inspect

import (
	"bytes"
	"context"
	"crypto/subtle"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"time"
)

//go:embed page
var page embed.FS

// The routes are between the page and this package, and may change in any release.

const maxRequest = 1 << 20

func (in *Inspector) handler() http.Handler {
	mux := http.NewServeMux()
	files, _ := fs.Sub(page, "page") // the name is valid
	mux.Handle("GET /", http.FileServerFS(files))
	mux.HandleFunc("GET /api/presence", in.servePresence)
	mux.HandleFunc("GET /api/checkpoint", in.serveCheckpoint)
	mux.HandleFunc("POST /api/frame", in.serveFrame)
	route(in, mux, "status", in.status)
	route(in, mux, "control", in.control)
	route(in, mux, "choices", in.choices)
	route(in, mux, "pick", in.pick)
	route(in, mux, "find", in.find)
	route(in, mux, "entity", in.entity)
	route(in, mux, "edit", in.change)
	route(in, mux, "watch", in.watch)
	route(in, mux, "last-change", in.lastChange)
	route(in, mux, "systems", in.systems)
	route(in, mux, "world", in.overview)
	route(in, mux, "plots", in.curves)
	inner := http.StripPrefix("/"+in.token, mux)

	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "same-origin")
		h.Set("Cache-Control", "no-store")
		token, _, slash := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case !in.ownHost(r):
			http.Error(w, "the inspector does not answer to this host name", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "the inspector does not answer to other sites", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(in.token)) == 0:
			http.Error(w, "open the whole URL that the program printed, with its token", http.StatusForbidden)
		case !slash:
			http.Redirect(w, r, "/"+in.token+"/", http.StatusFound)
		default:
			in.see()
			inner.ServeHTTP(w, r)
		}
	})
}

// ownHost refuses a name that someone else has pointed at this machine. The port may be a tunnel's.
func (in *Inspector) ownHost(r *http.Request) bool {
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	local := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr).AddrPort().Addr().Unmap()
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.Unmap() == local
	}
	names := []string{"localhost", in.host}
	if machine, err := os.Hostname(); err == nil && !local.IsLoopback() {
		names = append(names, machine)
	}
	return host != "" && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, host) })
}

func (in *Inspector) see() { in.lastSeen.Store(int64(time.Since(in.start))) }

// servePresence stays open for as long as the page does.
func (in *Inspector) servePresence(w http.ResponseWriter, r *http.Request) {
	in.pages.Add(1)
	defer in.pages.Add(-1)
	defer in.see()
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

var errClosed = errors.New("the program has closed the inspector")

// guarded makes an error of a panic, as from a stale Text, or a user's observer, Clone or MarshalJSON.
func guarded(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return f()
}

// ask has the world's goroutine run f, and waits for that. If it fails, f may still be running.
func ask[Out any](ctx context.Context, in *Inspector, f func() (Out, error)) (out Out, err error) {
	type result struct {
		out Out
		err error
	}
	done := make(chan result, 1)
	j, jobs := job{ctx, func() {
		var r result
		r.err = guarded(func() (err error) { r.out, err = f(); return err })
		done <- r
	}}, in.jobs
	for {
		select {
		case jobs <- j:
			jobs = nil
		case r := <-done:
			return r.out, r.err
		case <-ctx.Done():
			return out, ctx.Err()
		case <-in.closed:
			return out, errClosed
		}
	}
}

func decode[In any](w http.ResponseWriter, r *http.Request) (request In, err error) {
	text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if err == nil {
		err = json.Unmarshal(text, &request)
	}
	return request, err
}

// reply gives up on a browser that does not read.
func reply(w http.ResponseWriter, contentType string, err error, parts ...[]byte) {
	if errors.Is(err, errReadOnly) {
		http.Error(w, err.Error(), http.StatusForbidden)
		return
	} else if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", contentType)
	control := http.NewResponseController(w)
	for _, part := range parts {
		for piece := range slices.Chunk(part, 4<<20) {
			_ = control.SetWriteDeadline(time.Now().Add(time.Minute))
			if _, err := w.Write(piece); err != nil {
				return
			}
		}
	}
}

func route[In, Out any](in *Inspector, mux *http.ServeMux, name string, f func(In) (Out, error)) {
	mux.HandleFunc("POST /api/"+name, func(w http.ResponseWriter, r *http.Request) {
		var out Out
		var text []byte
		request, err := decode[In](w, r)
		if err == nil {
			out, err = ask(r.Context(), in, func() (Out, error) { return f(request) })
		}
		if err == nil {
			text, err = json.Marshal(out)
		}
		reply(w, "application/json", err, text)
	})
}

func (in *Inspector) serveCheckpoint(w http.ResponseWriter, r *http.Request) {
	if in.downloading.Swap(true) { // each holds a copy of the world
		reply(w, "", errors.New("a checkpoint is already being downloaded"))
		return
	}
	defer in.downloading.Store(false)
	var file bytes.Buffer
	step, err := ask(r.Context(), in, func() (uint64, error) { return in.shown().Steps(), in.shown().Save(&file) })
	if err != nil {
		reply(w, "", err)
		return
	}
	w.Header().Set("Content-Disposition", fmt.Sprintf(`attachment; filename="step-%d.checkpoint"`, step))
	reply(w, "application/octet-stream", nil, file.Bytes())
}
