package store

import (
	"bytes"
	"hash/maphash"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

// Follower tells things outside the world's state, such as indexes, which chunks of one
// component have changed. It takes no cursor and moves no clock, so no result depends on it.
type Follower struct {
	// RWMutex guards the Follower and all that follows through it.
	sync.RWMutex
	of                *Component
	mirrors           []*Mirror
	emptied, replaced uint64 // the world's, when last seen
}

// Mirror is a copy of a component's rows, to find those that have changed since.
type Mirror struct {
	*Follower
	chunks []mirroredChunk // by id
	stale  []int           // the ids of those that may have changed
}

type mirroredChunk struct {
	stale    bool
	handles  []entity.Handle
	values   []byte   // if they are pointer-free
	contents []uint64 // a hash of each row's buffers
}

// NewMirror returns a mirror of c to which every row is new. It is a structural change.
func (c *Component) NewMirror() *Mirror {
	c.Follower.CompareAndSwap(nil, &Follower{of: c})
	m := &Mirror{Follower: c.Follower.Load()}
	m.mirrors, m.replaced, c.Written.followed = append(m.mirrors, m), c.World.Replaced-1, true
	c.Written.startOrStop()
	return m
}

// Close ends the mirror. It is a structural change.
func (m *Mirror) Close() {
	m.mirrors, m.chunks = slices.DeleteFunc(m.mirrors, func(other *Mirror) bool { return other == m }), nil
	m.of.Written.followed = len(m.mirrors) > 0 || m.of.tracked()
	m.of.Written.startOrStop()
}

// Visitor tells one row loop from another.
type Visitor uint64

// visit is the chunk in which a row loop is writing a component. The loop stamps it only on
// entering, so the chunk must stay marked until the loop has moved on.
type visit struct {
	by    Visitor
	of    *Component
	chunk int
}

// Followed reports whether a row loop that writes c must call Visit.
func (c *Component) Followed() bool { return c.Written.followed }

// Visit notes that a row loop has moved to a chunk. The loop passes 0 at first, and from then
// on what was returned.
func (c *Component) Visit(by Visitor, ch *Chunk) Visitor {
	w := c.World
	w.deciding.Lock()
	defer w.deciding.Unlock()
	if by == 0 {
		w.visitors++
		by = w.visitors
	}
	if i := slices.IndexFunc(w.visits, func(v visit) bool { return v.by == by && v.of == c }); i >= 0 {
		w.visits[i].chunk = ch.ID
	} else {
		w.visits = append(w.visits, visit{by, c, ch.ID})
	}
	return by
}

// EndVisits follows a row loop that called Visit. Those of one that panics go with its hold.
func (g *guard) EndVisits(by Visitor) {
	g.deciding.Lock()
	defer g.deciding.Unlock()
	g.visits = slices.DeleteFunc(g.visits, func(v visit) bool { return v.by == by })
}

func (c *Component) visited(chunk int) bool {
	c.World.deciding.Lock()
	defer c.World.deciding.Unlock()
	return slices.ContainsFunc(c.World.visits, func(v visit) bool { return v.of == c && v.chunk == chunk })
}

// Current reports whether Update has nothing to do. It needs the read lock.
func (m *Mirror) Current() bool {
	w, stamps := m.of.World, uint64(0)
	for i := range m.of.Columns {
		stamps |= m.of.Columns[i].Stamp
	}
	return stamps&unfollowed == 0 && len(m.stale) == 0 && m.emptied == w.Emptied && m.replaced == w.Replaced
}

// collect passes the chunks that have changed on to every mirror. Other readers may be
// comparing the stamps, to which the bit that it clears makes no difference.
//
//go:norace
func (f *Follower) collect() {
	c, w := f.of, f.of.World
	atomic.AddUint64(&w.ticks, 1) // so that the next row to move stamps its chunk again
	for i := range c.Columns {
		if col := &c.Columns[i]; col.Stamp&unfollowed != 0 || f.replaced != w.Replaced && col.Data != nil {
			if col.Stamp&unfollowed != 0 && col.Data != nil {
				c.dropVersion(c.Base + i)
			}
			if !c.visited(c.Base + i) {
				col.Stamp &^= unfollowed
			}
			for _, m := range f.mirrors {
				m.mark(c.Base + i)
			}
		}
	}
	for _, m := range f.mirrors {
		for id := 0; id < len(m.chunks) && (f.emptied != w.Emptied || f.replaced != w.Replaced); id++ {
			if len(m.chunks[id].handles) != f.rows(id).Len {
				m.mark(id)
			}
		}
	}
	f.emptied, f.replaced = w.Emptied, w.Replaced
}

// rows returns those of a chunk id that have the component.
func (f *Follower) rows(id int) Stretch {
	if chunks := f.of.World.chunks; id < len(chunks) && f.of.Data(chunks[id]) != nil {
		return Stretch{chunks[id], 0, chunks[id].Len}
	}
	return Stretch{Chunk: &noChunk}
}

func (m *Mirror) mark(id int) {
	if more := id + 1 - len(m.chunks); more > 0 {
		m.chunks = append(m.chunks, make([]mirroredChunk, more)...)
	}
	if !m.chunks[id].stale {
		m.chunks[id].stale, m.stale = true, append(m.stale, id)
	}
}

// Update calls gone for each entity that has lost the component, and changed for each whose
// value may be new. It needs the lock. After a panic in those, the next Update goes on.
func (m *Mirror) Update(gone func(entity.Handle), changed func(e entity.Handle, value unsafe.Pointer)) {
	m.collect()
	for ; len(m.stale) > 0; m.stale = m.stale[:len(m.stale)-1] {
		id := m.stale[len(m.stale)-1]
		old, rows := &m.chunks[id], m.rows(id)
		for row := commonRows(bytesOf(old.handles), bytesOf(rows.Handles()), 8, 0); row < len(old.handles); {
			if m.of.Find(old.handles[row]) == nil {
				gone(old.handles[row])
			}
			row = commonRows(bytesOf(old.handles), bytesOf(rows.Handles()), 8, row+1)
		}
		if rows.Len == 0 {
			*old = mirroredChunk{}
			continue
		}
		old.update(m.of, rows, changed)
		old.stale = false
	}
}

var contentSeed = maphash.MakeSeed()

func (old *mirroredChunk) update(c *Component, rows Stretch, changed func(entity.Handle, unsafe.Pointer)) {
	handles, values := rows.Handles(), []byte(nil)
	if c.PointerFree {
		values = c.Memory(rows.Values(c), rows.Len)
	}
	if more := rows.Len - len(old.contents); more > 0 && c.HasBuffers {
		old.contents = append(old.contents, make([]uint64, more)...)
	}
	moved, written := -1, -1 // the next rows with another entity, and with other bytes
	for row := 0; row < rows.Len; row++ {
		if moved < row {
			moved = commonRows(bytesOf(old.handles), bytesOf(handles), 8, row)
		}
		if written < row {
			written = row // pointers may lead to anything
			if c.PointerFree {
				written = commonRows(old.values, values, c.Size, row)
			}
		}
		if !c.HasBuffers {
			if row = min(moved, written); row < rows.Len {
				changed(handles[row], c.Value(rows.Chunk, row))
			}
			continue
		}
		value, hash := c.Value(rows.Chunk, row), uint64(0)
		for _, f := range c.Refs {
			hash = 31*hash + maphash.Bytes(contentSeed, c.World.Heap.Bytes(*f.In(value)))
		}
		if row == min(moved, written) || hash != old.contents[row] {
			changed(handles[row], value)
			old.contents[row] = hash
		}
	}
	old.handles, old.values = append(old.handles[:0], handles...), append(old.values[:0], values...)
}

// commonRows returns the first row from one on that differs in a and b, or that either lacks.
func commonRows(a, b []byte, size, from int) int {
	if size == 0 {
		return MaxRows
	}
	n, at := min(len(a), len(b)), from*size
	if at+size <= n && !bytes.Equal(a[at:at+size], b[at:at+size]) {
		return from
	}
	for step := 64 * size; step >= size; step /= 8 {
		for at+step <= n && bytes.Equal(a[at:at+step], b[at:at+step]) { // which is vectorised
			at += step
		}
	}
	return at / size
}
