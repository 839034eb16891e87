package store

import (
	"sync/atomic"

	"github.com/basalt/basalt/internal/race"
)

// A change to a chunk is stamped with a Clock, and each Changed query has a Cursor: a
// chunk has changed for it if the stamp is at least the cursor. A clock runs only while
// it has cursors. One that stands still reads 0, and then nothing is stamped.

// A running clock's last two bits are set, and a pass advances it by one tick. A cursor is
// put one below the clock. That leaves room below it for the pass's own writes, which every
// other cursor sees and its own does not. And a stamp's last bit means nothing to a cursor,
// so a Follower clears it to mark the change as seen.
const (
	tick       = 4
	unfollowed = 1
	ownWrite   = 2
)

// Clock dates the changes to the values of one component, or to its switches.
type Clock struct {
	_        [0]atomic.Uint64 // aligns own
	own      uint64
	now      *uint64 // own, or the one in the component's View
	last     uint64  // no stamp is later, while the clock stands still
	followed bool    // by a Follower
	always   bool    // it runs without cursors too

	Cursors map[CursorKey]*Cursor
	turns   int // the number of unnamed cursors so far
}

// CursorKey finds a cursor's counterpart in another world: by its query's name, or else
// by the order in which the unnamed ones were made.
type CursorKey struct {
	Name string
	Turn int
}

// Cursor is how far one query has seen.
type Cursor struct {
	atomic.Uint64
	key CursorKey
	// claimed means that a query has it. Any other came from another world.
	claimed bool
}

// Watch gives a query a cursor in one of c's clocks. It is the one that is waiting under
// that name, or else one to which every chunk has changed.
func (c *Component) Watch(clock *Clock, name string) *Cursor {
	c.World.mu.Lock()
	defer c.World.mu.Unlock()
	key := CursorKey{Name: name}
	if name == "" {
		key.Turn = clock.turns
		clock.turns++
	}
	cursor := clock.cursor(key)
	cursor.claimed = true
	return cursor
}

// Unwatch undoes Watch.
func (c *Component) Unwatch(clock *Clock, cursor *Cursor) {
	c.World.mu.Lock()
	defer c.World.mu.Unlock()
	if delete(clock.Cursors, cursor.key); len(clock.Cursors) == 0 {
		clock.Cursors = nil // a map never shrinks
	}
	clock.startOrStop()
}

func (k *Clock) cursor(key CursorKey) *Cursor {
	if k.Cursors[key] == nil {
		if k.Cursors == nil {
			k.Cursors = map[CursorKey]*Cursor{}
		}
		k.Cursors[key] = &Cursor{key: key}
		k.startOrStop()
	}
	return k.Cursors[key]
}

func (k *Clock) startOrStop() {
	if run := k.always || k.watched(); run && *k.now == 0 {
		*k.now = k.last | (tick - 1)
	} else if !run && *k.now != 0 {
		k.last, *k.now = *k.now, 0
	}
}

func (k *Clock) watched() bool { return len(k.Cursors) > 0 || k.followed }

func (k *Clock) latest() uint64 { return max(k.last, *k.now) }

// advanceTo keeps the clock ahead of stamps that come from elsewhere.
func (k *Clock) advanceTo(stamp uint64) {
	if k.last = max(k.latest(), stamp); *k.now != 0 {
		*k.now = k.last | (tick - 1)
	}
}

// Tick starts a pass, and returns the place for its cursor once it has ended.
func (w *World) Tick(k *Clock) uint64 {
	atomic.AddUint64(&w.ticks, 1)
	return atomic.AddUint64(k.now, tick) - unfollowed
}

// HideOwnWrite hides what was written to a chunk during a pass from that pass's cursor.
func (c *Component) HideOwnWrite(ch *Chunk, place uint64) {
	if c.Data(ch) != nil && c.Column(ch).Stamp&^unfollowed == place {
		c.Column(ch).Stamp -= ownWrite
	}
}

// WrittenAt returns c's stamp in any chunk, or 0 if it has none.
func (c *Component) WrittenAt(ch *Chunk) uint64 {
	if i := ch.ID - c.Base; uint(i) < uint(len(c.Columns)) {
		return c.Columns[i].Stamp
	}
	return 0
}

// SetCursor gives a draft a cursor, and room for stamps up to most. They count in ticks.
func (k *Clock) SetCursor(key CursorKey, at, most uint64) {
	k.cursor(key).Store(at * tick)
	k.advanceTo(most * tick)
}

// SetStamps gives a draft's chunk its stamps, in ticks.
func (c *Component) SetStamps(ch *Chunk, written, toggled uint64) {
	col := c.Column(ch)
	if col.Stamp = written * tick; toggled > 0 && col.Off == nil {
		c.markSwitched()
		col.Off = new(Switches)
	}
	if col.Off != nil {
		col.Off.Stamp = toggled * tick
	}
}

// copyFrom takes the places of src's cursors. One that no query has is kept if it has a
// name, which a later query may claim, or if all are to be. src may be nil.
func (k *Clock) copyFrom(src *Clock, all bool) {
	var cursors map[CursorKey]*Cursor
	if src != nil {
		cursors = src.Cursors
		k.advanceTo(src.latest())
	}
	if len(k.Cursors)+len(cursors) == 0 {
		return
	}
	for key, cursor := range k.Cursors {
		if cursors[key] == nil {
			if cursor.Store(0); !cursor.claimed {
				delete(k.Cursors, key)
			}
		}
	}
	for key, cursor := range cursors {
		if all || key.Name != "" || k.Cursors[key] != nil {
			k.cursor(key).Store(cursor.Load())
		}
	}
	if len(k.Cursors) == 0 {
		k.Cursors = nil
	}
	k.startOrStop()
}

// stampWatched is Stamp for a change that hands out no pointer.
func (c *Component) stampWatched(ch *Chunk) {
	if c.Written.watched() || race.Enabled && !c.HasBuffers {
		c.Stamp(ch)
	}
}

// stampRows records that rows have come, gone or moved.
func (ch *Chunk) stampRows() {
	ch.stampedAt, ch.versions = ch.World.ticks, ch.versions[:0]
	for _, components := range [...][]*Component{ch.Table.Members, ch.World.inEveryChunk} {
		for _, c := range components {
			if c.Written.watched() {
				c.Stamp(ch)
			}
		}
	}
}

// noteRows is stampRows unless that would change nothing, as no pass has begun since the
// last time. In a world without Changed queries, none ever does.
func (w *World) noteRows(ch *Chunk) {
	if ch.stampedAt != w.ticks {
		ch.stampRows()
	}
}
