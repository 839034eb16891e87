package ecs_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/race"
)

type (
	savedPos struct{ X, Y float32 }
	// savedMixed is padded, and differently on 386.
	savedMixed struct {
		Flag   bool
		hidden float64
		Count  int
		Small  int16
		Size   uint
		Wave   complex64
		_      uint8
		Friend ecs.Entity
	}
	savedItem struct {
		Kind  uint8
		Owner ecs.Entity
	}
	savedBag struct {
		Name  ecs.Text
		Gold  int32
		Items ecs.List[savedItem]
	}
	savedNote struct {
		Words []string
		About ecs.Entity
	}
	savedTag    struct{}
	savedTeam   struct{ Leader ecs.Entity }
	savedBounds struct{ Low, High float32 }
	savedClock  struct {
		Ticks uint64
		Grid  [40]uint16
	}
	savedHit struct {
		Target ecs.Entity
		Hard   bool
	}
	savedPing struct{}
)

// savedRig is a world that can use every feature that a checkpoint holds.
type savedRig struct {
	*ecs.World
	pos     ecs.Component[savedPos]
	mixed   ecs.Component[savedMixed]
	bag     ecs.Component[savedBag]
	note    ecs.Component[savedNote]
	tag     ecs.Component[savedTag]
	team    ecs.Shared[savedTeam]
	bounds  ecs.ChunkValue[savedBounds]
	clock   ecs.Resource[savedClock]
	journal ecs.Resource[savedNote]
	hits    ecs.Events[savedHit]
	pings   ecs.Events[savedPing]
	links   ecs.Relation[savedItem]
	cells   ecs.Lattice
	soil    ecs.Field[savedItem]
	moved   [2]*ecs.Query
	notes   int // decoded or spawned, less destroyed
}

func savedWorld(t testing.TB, options ...ecs.Option) *ecs.World {
	w := ecs.NewWorld(options...)
	t.Cleanup(func() { require.NoError(t, w.Close()) })
	return w
}

// savedStride thins out a long loop under -short and -race.
func savedStride() int {
	if testing.Short() || race.Enabled {
		return 5
	}
	return 1
}

func savedName[T any](w *ecs.World, name string) { ecs.Define(w, ecs.Definition[T]{Name: name}) }

// newSavedRig registers the types in an order that depends on the seed.
func newSavedRig(t testing.TB, seed uint64, options ...ecs.Option) *savedRig {
	w := savedWorld(t, options...)
	r := &savedRig{World: w}
	ecs.Define(w, ecs.Definition[savedNote]{
		Name:  "note",
		Clone: func(n savedNote) savedNote { return savedNote{slices.Clone(n.Words), n.About} },
		Destroy: func(n *savedNote) {
			if slices.Contains(n.Words, "counted") {
				r.notes--
			}
		},
		Encode: func(n *savedNote) ([]byte, error) {
			return append(binary.LittleEndian.AppendUint64(nil, uint64(n.About)), strings.Join(n.Words, " ")...), nil
		},
		Decode: func(n *savedNote, data []byte) error {
			if len(data) < 8 {
				return errors.New("short note")
			}
			*n = savedNote{strings.Fields(string(data[8:])), ecs.Entity(binary.LittleEndian.Uint64(data))}
			if slices.Contains(n.Words, "counted") {
				r.notes++
			}
			return nil
		},
	})
	steps := []func(){
		func() { savedName[savedPos](w, "pos"); r.pos = ecs.ComponentOf[savedPos](w) },
		func() { savedName[savedMixed](w, "mixed"); r.mixed = ecs.ComponentOf[savedMixed](w) },
		func() { savedName[savedBag](w, "bag"); r.bag = ecs.ComponentOf[savedBag](w) },
		func() { savedName[savedTag](w, "tag"); r.tag = ecs.ComponentOf[savedTag](w) },
		func() { savedName[savedTeam](w, "team"); r.team = ecs.SharedOf[savedTeam](w) },
		func() { savedName[savedBounds](w, "bounds"); r.bounds = ecs.ChunkValueOf[savedBounds](w) },
		func() { savedName[savedClock](w, "clock"); r.clock = ecs.ResourceOf[savedClock](w) },
		func() { savedName[savedHit](w, "hit"); r.hits = ecs.EventsOf[savedHit](w) },
		func() { savedName[savedPing](w, "ping"); r.pings = ecs.EventsOf[savedPing](w) },
		func() {
			savedName[savedItem](w, "link")
			r.links, r.soil = ecs.RelationOf[savedItem](w), ecs.FieldOf[savedItem](w, ecs.Space{X: 2, Y: 2})
			r.cells = ecs.LatticeOf[savedItem](w, ecs.Space{X: 3, Y: 2}, ecs.ManyToACell())
		},
		func() { r.note = ecs.ManagedOf[savedNote](w) },
		func() { r.journal = ecs.ResourceOf[savedNote](w) },
	}
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(len(steps)) {
		steps[i]()
	}
	for i := range r.moved {
		r.moved[i] = w.Query(ecs.Changed(r.pos))
	}
	return r
}

func savedEntities(q *ecs.Query) (all []ecs.Entity) {
	for c := range q.Chunks() {
		all = append(all, c.Entities()...)
	}
	return all
}

// furnish gives the world a little of everything. It is what the stored files hold,
// so it must not change.
func (r *savedRig) furnish(t testing.TB) (king, page ecs.Entity) {
	w, parts := r.World, r.Partitions()
	gone := []ecs.Entity{w.Spawn(), w.Spawn(), w.Spawn()}
	king = w.Spawn(r.pos.With(savedPos{1, float32(math.Inf(-1))}), parts.With(7))
	page = w.Spawn(r.pos.With(savedPos{math.Float32frombits(0x7fc01234), 4}), r.tag.With(savedTag{}), r.team.With(savedTeam{king}), parts.With(7))
	loner := w.Spawn(r.pos.With(savedPos{5, 6}), r.tag.With(savedTag{}))
	r.mixed.Set(king, savedMixed{Flag: true, hidden: 2.5, Count: -3, Small: -4, Size: 5, Wave: 6 + 7i, Friend: loner})
	r.bag.Set(king, savedBag{ecs.NewText(w, "crown"), 9, ecs.NewList(w, savedItem{1, page}, savedItem{2, loner})})
	r.bag.Set(loner, savedBag{})
	r.note.Set(page, savedNote{[]string{"counted", "twice"}, king})
	r.notes++
	_, err := w.SetParent(page, king)
	require.NoError(t, err)
	r.tag.SetEnabled(page, false)
	w.Despawn(gone[2])
	w.Despawn(gone[0])
	for c := range w.Query(r.mixed).Chunks() {
		*r.bounds.Write(c) = savedBounds{-1, 1}
	}
	r.clock.Get().Ticks, r.clock.Get().Grid[39] = 11, 12
	r.journal.Get().Words = []string{"dear", "diary"}
	require.NoError(t, w.Update(1))
	r.hits.Send(w.Commands(), savedHit{page, true})
	r.pings.Send(w.Commands(), savedPing{})
	require.NoError(t, w.Flush())
	savedEntities(r.moved[0])
	r.pos.Get(loner).X++
	return king, page
}

// churn makes random changes, and returns what it saw of the world on the way.
func (r *savedRig) churn(t testing.TB, seed uint64, n int) (seen []int) {
	rng, w := rand.New(rand.NewPCG(seed, 1)), r.World
	all := append(savedEntities(w.Query()), 0)
	for range n {
		e, other := all[rng.IntN(len(all))], all[rng.IntN(len(all))]
		switch rng.IntN(20) {
		case 0, 1:
			all = append(all, w.Spawn(r.pos.With(savedPos{rng.Float32(), 1})))
			seen = append(seen, int(uint32(all[len(all)-1])))
		case 2, 3:
			w.Despawn(e)
		case 4:
			r.mixed.Set(e, savedMixed{Flag: true, hidden: rng.Float64(), Count: -rng.IntN(99), Friend: other})
		case 5:
			if bag := r.bag.Get(e); bag != nil {
				bag.Items.Append(w, savedItem{3, other})
			} else if w.Alive(e) {
				r.bag.Set(e, savedBag{Name: ecs.NewText(w, e.String())})
			}
		case 6:
			r.note.Set(e, savedNote{[]string{"on", other.String()}, other})
		case 7:
			r.tag.Set(e, savedTag{})
			r.pos.SetEnabled(other, rng.IntN(2) == 0)
		case 8:
			r.team.Set(e, savedTeam{all[rng.IntN(min(3, len(all)))]})
		case 9:
			_, _ = w.SetParent(e, other) // a cycle is refused
		case 10:
			r.mixed.Remove(e)
			r.clock.Get().Grid[rng.IntN(40)]++
		case 11:
			r.pos.Set(e, savedPos{rng.Float32(), 2})
		case 12:
			for c := range r.moved[rng.IntN(2)].Chunks() {
				r.bounds.Write(c).High++
				seen = append(seen, c.Len())
			}
		case 13:
			r.hits.Send(w.Commands(), savedHit{Target: e})
			require.NoError(t, w.Flush())
		case 14:
			require.NoError(t, w.Update(1))
			seen = append(seen, len(r.hits.Read()), int(w.Steps()))
		case 15:
			if rng.IntN(12) == 0 {
				require.NoError(t, w.Archetype(r.pos, r.mixed).SpawnN(rng.IntN(6000), nil))
			} else if rng.IntN(12) == 0 {
				w.Shrink()
			}
		case 16:
			r.links.Link(e, other, savedItem{uint8(rng.IntN(9)), e})
			r.links.Link(all[0], e, savedItem{})
		case 18:
			r.cells.Place(e, ecs.Cell{X: rng.IntN(3), Y: 1})
		case 19:
			r.soil.Write()[rng.IntN(4)] = savedItem{1, e}
		case 17:
			r.links.Unlink(e, r.links.Target(e))
			seen = append(seen, r.links.Len())
		}
	}
	return seen
}

func savedBytes(t testing.TB, w *ecs.World) []byte {
	var out bytes.Buffer
	require.NoError(t, w.Save(&out))
	return out.Bytes()
}

func savedExport(t testing.TB, q *ecs.Query) []byte {
	var out bytes.Buffer
	require.NoError(t, q.Export(&out))
	return out.Bytes()
}

// savedDelta returns the delta for what change does to w.
func savedDelta(t testing.TB, w *ecs.World, change func()) []byte {
	var before, after ecs.Snapshot
	defer before.Close()
	defer after.Close()
	require.NoError(t, w.Snapshot(&before))
	change()
	require.NoError(t, w.Snapshot(&after))
	var out bytes.Buffer
	require.NoError(t, ecs.WriteDelta(&out, &before, &after))
	return out.Bytes()
}

func savedLoad(t testing.TB, w *ecs.World, data []byte) {
	require.NoError(t, w.Load(bytes.NewReader(data)))
	require.NoError(t, w.Audit())
}

func savedSame(t testing.TB, want, got *ecs.World) {
	t.Helper()
	require.NoError(t, got.Audit())
	require.Nil(t, ecs.Diff(want, got))
	require.Equal(t, want.Checksum(), got.Checksum())
	require.True(t, bytes.Equal(savedBytes(t, want), savedBytes(t, got)), "the checkpoints differ")
}

// savedBody strips a message of its header and frames.
func savedBody(message []byte) (body []byte) {
	for message = message[8:]; len(message) > 0; {
		n := 8 + binary.LittleEndian.Uint32(message)&^(1<<31)
		body, message = append(body, message[8:n]...), message[n:]
	}
	return body
}

// savedMessage takes the letter and version of a form. It frames a body in pieces of a size, with correct CRCs, as docs/format.md says.
func savedMessage(form string, body []byte, size int) []byte {
	table := crc32.MakeTable(crc32.Castagnoli)
	message := []byte("BASALT" + form)
	crc := crc32.Checksum(message, table)
	for last := false; !last; {
		n := min(size, len(body))
		word := uint32(n)
		if last = n < size; last {
			word |= 1 << 31
		}
		message = binary.LittleEndian.AppendUint32(message, word)
		crc = crc32.Update(crc32.Update(crc, table, message[len(message)-4:]), table, body[:n])
		message, body = append(binary.LittleEndian.AppendUint32(message, crc), body[:n]...), body[n:]
	}
	return message
}
