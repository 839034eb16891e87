package wire

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/basalt/basalt/internal/store"
)

// Clocks depend on timing, so a message holds only which chunks each cursor sees. Stamps
// and cursors are both reduced to ranks.

// cursor is a Changed query's place in a message.
type cursor struct {
	key  store.CursorKey
	rank int
}

func compareKeys(a, b store.CursorKey) int {
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Turn, b.Turn))
}

// ranking is one clock's part of a message. A stamp's rank is the number of thresholds
// that it reaches.
type ranking struct {
	cursors    []cursor
	thresholds []uint64
}

func (t *outType) rankCursors() {
	t.written = t.ranking(&t.Written, 0, t.WrittenAt)
	t.toggled = t.ranking(&t.Toggled, 1, t.ToggledAt)
}

// ranking leaves out the cursors that see all that a new one does, which is every stamp
// from least on.
func (t *outType) ranking(clock *store.Clock, least uint64, stampOf func(*store.Chunk) uint64) (r ranking) {
	if len(clock.Cursors) == 0 {
		return r
	}
	var stamps []uint64
	if least > 0 {
		stamps = append(stamps, 0)
	}
	for table := range t.World.Live.All {
		for i := 0; (t.Kind.EveryChunk || table.Has(t.Component)) && i < len(table.Chunks); i++ {
			stamps = append(stamps, stampOf(table.Chunks[i]))
		}
	}
	slices.Sort(stamps)
	stamps = append(stamps, math.MaxUint64)
	oldestSeen := map[store.CursorKey]uint64{}
	for key, c := range clock.Cursors {
		if unseen, _ := slices.BinarySearch(stamps, max(c.Load(), least)); unseen > 0 {
			oldestSeen[key], r.thresholds = stamps[unseen], append(r.thresholds, stamps[unseen])
		}
	}
	slices.Sort(r.thresholds)
	r.thresholds = slices.Compact(r.thresholds)
	if least > 0 && slices.Equal(r.thresholds, []uint64{math.MaxUint64}) {
		return ranking{} // none sees anything, and so neither will a new one
	}
	for _, key := range slices.SortedFunc(maps.Keys(oldestSeen), compareKeys) {
		r.cursors = append(r.cursors, cursor{key, r.rank(oldestSeen[key])})
	}
	return r
}

func (r *ranking) rank(stamp uint64) int {
	i, found := slices.BinarySearch(r.thresholds, stamp)
	if found {
		i++
	}
	return i
}

func (e *encoder) cursors(list []cursor) {
	e.count(len(list))
	for _, c := range list {
		e.sized([]byte(c.key.Name))
		e.count(c.key.Turn)
		e.count(c.rank)
	}
}

func (d *decoder) cursors() (list []cursor) {
	n := d.count("a number of cursors", 0, maxSize)
	for i := range n {
		key := store.CursorKey{Name: string(d.sized("a name's length")), Turn: d.count("a cursor's turn", 0, maxSize)}
		if i > 0 && compareKeys(list[i-1].key, key) >= 0 || key.Name != "" && key.Turn > 0 {
			corrupt("the cursors are out of order")
		}
		list = append(list, cursor{key, d.count("a cursor", 1, n)})
	}
	return list
}

func (e *encoder) stamps(t *outType, ch *store.Chunk) {
	if len(t.written.cursors) > 0 {
		e.count(t.written.rank(t.Column(ch).Stamp))
	}
	if len(t.toggled.cursors) > 0 {
		e.count(t.toggled.rank(t.ToggledAt(ch)))
	}
}

// stamps marks rows that are not one whole chunk as changed to every cursor.
func (d *decoder) stamps(t *inType, whole bool) {
	read := func(cursors []cursor) uint64 {
		if len(cursors) == 0 {
			return 0
		}
		if stamp := d.count("a change stamp", 0, len(cursors)); whole {
			return uint64(stamp)
		}
		return uint64(len(cursors))
	}
	written, toggled := read(t.written), read(t.toggled)
	for _, s := range d.piece {
		t.draft.SetStamps(s.Chunk, written, toggled)
	}
}

// installCursors gives the draft the saved cursors.
func (t *inType) installCursors() {
	for _, c := range t.written {
		t.draft.Written.SetCursor(c.key, uint64(c.rank), uint64(len(t.written)))
	}
	for _, c := range t.toggled {
		t.draft.Toggled.SetCursor(c.key, uint64(c.rank), uint64(len(t.toggled)))
	}
}
