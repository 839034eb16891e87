package ecs_test

import (
	"bytes"
	"errors"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestLoadResumesAsTheUnbrokenRun(t *testing.T) {
	for seed := range uint64(12 / savedStride()) {
		source, resumed := newSavedRig(t, seed), newSavedRig(t, seed+100)
		source.churn(t, seed, 400)
		resumed.churn(t, seed+100, int(seed%3)*100)
		savedLoad(t, resumed.World, savedBytes(t, source.World))
		savedSame(t, source.World, resumed.World)
		require.Equal(t, source.churn(t, seed+200, 300), resumed.churn(t, seed+200, 300))
		savedSame(t, source.World, resumed.World)
	}
}

func TestStoredFilesOfEachVersionLoad(t *testing.T) {
	for _, version := range []string{"version1", "version2"} {
		checkStoredCheckpoint(t, savedTestdata(t, version+".checkpoint"))
		checkStoredDeltaAndExport(t, version)
	}
	want, loaded := newSavedRig(t, 1), newSavedRig(t, 2)
	king, page := want.furnish(t)
	want.links.Link(page, king, savedItem{3, page})
	want.cells.Place(king, ecs.Cell{X: 2, Y: 1})
	want.cells.Place(page, ecs.Cell{X: 2, Y: 1})
	want.soil.Write()[2] = savedItem{5, king}
	stored := savedTestdata(t, "version2-every-kind.checkpoint")
	savedLoad(t, loaded.World, stored)
	savedSame(t, want.World, loaded.World)
	require.Equal(t, stored, savedBytes(t, want.World), "the bytes depend on the platform, or the format has changed")
}

func checkStoredCheckpoint(t *testing.T, data []byte) {
	want, r := newSavedRig(t, 1), newSavedRig(t, 2)
	king, page := want.furnish(t)
	savedLoad(t, r.World, data)
	savedSame(t, want.World, r.World)

	require.Equal(t, king, r.Parent(page))
	require.Equal(t, "crown", r.bag.Get(king).Name.Value(r.World))
	require.Equal(t, 2.5, r.mixed.Get(king).hidden)
	require.Equal(t, -3, r.mixed.Get(king).Count)
	require.Equal(t, uint32(0x7fc01234), math.Float32bits(r.pos.ReadOnly().Get(page).X))
	require.False(t, r.tag.Enabled(page))
	require.Equal(t, []savedHit{{page, true}}, r.hits.Read())
	require.Len(t, r.pings.Read(), 1)
	require.Equal(t, []string{"dear", "diary"}, r.journal.Value().Words)
	require.Equal(t, []int{1, 3}, []int{r.moved[0].Count(), r.moved[1].Count()})
	require.Equal(t, uint64(1), r.Steps())
	require.Equal(t, want.Spawn(), r.Spawn())
}

func checkStoredDeltaAndExport(t *testing.T, version string) {
	source, replica := newSavedRig(t, 1), newSavedRig(t, 2)
	source.furnish(t)
	replica.furnish(t)
	savedAdvance(source)
	require.NoError(t, replica.ApplyDelta(bytes.NewReader(savedTestdata(t, version+".delta"))))
	require.Nil(t, ecs.Diff(source.World, replica.World))
	if version != "version1" { // which does not say when a component was switched
		savedSame(t, source.World, replica.World)
	}
	renamed, err := replica.Import(bytes.NewReader(savedTestdata(t, version+".export")))
	require.NoError(t, err)
	require.Len(t, renamed, 2)
}

func savedTestdata(t testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return data
}

// savedAdvance is the change to a furnished world that the stored deltas hold.
func savedAdvance(r *savedRig) {
	king := savedEntities(r.Query(r.mixed))[0]
	r.mixed.Get(king).Count = 40
	r.bag.Get(king).Name.Set(r.World, "sceptre")
	r.pos.SetEnabled(king, false)
	r.Spawn(r.pos.With(savedPos{8, 9}), r.note.With(savedNote{Words: []string{"new"}}))
	r.clock.Get().Grid[3] = 1
}

func TestSavedBytesIgnoreWhatIsNotState(t *testing.T) {
	plain, busy := newSavedRig(t, 1), newSavedRig(t, 2)
	ecs.ComponentOf[int8](busy.World)
	ecs.ResourceOf[int16](busy.World)
	ecs.EventsOf[string](busy.World)
	unused := ecs.ChunkValueOf[int32](busy.World)
	blank := savedBytes(t, busy.World)
	busy.churn(t, 3, 500) // leaves old bytes, other chunk ids and Refs, and later clocks
	savedLoad(t, busy.World, blank)
	plain.furnish(t)
	busy.furnish(t)
	for c := range busy.Query().Chunks() {
		unused.Write(c)
	}
	busy.Query(ecs.Changed(busy.pos, busy.tag))
	require.Equal(t, savedBytes(t, plain.World), savedBytes(t, busy.World))
}

func TestLoadKeepsHandlesQueriesAndObservers(t *testing.T) {
	source, r := newSavedRig(t, 1), newSavedRig(t, 2)
	source.furnish(t)
	r.furnish(t)
	calls := 0
	r.pos.OnAdd(func(ecs.Entity, *savedPos) { calls++ })
	r.pos.OnRemove(func(ecs.Entity, *savedPos) { calls++ })
	kept, spawner := r.Query(r.pos, r.Partitions().With(7)), r.Archetype(r.pos, r.Partitions().With(7))
	require.NoError(t, spawner.Reserve(10000))
	old := r.bag.Get(savedEntities(r.Query(r.mixed))[0]).Name
	r.Commands().Spawn()

	savedLoad(t, r.World, savedBytes(t, source.World))
	require.NoError(t, r.Flush())
	require.Equal(t, []int{0, 1, 1, 2, 4}, []int{calls, r.notes, int(r.Restores()), kept.Count(), r.Len()})
	require.True(t, old.Stale(r.World))
	spawner.Spawn()
	require.Equal(t, []int{1, 3}, []int{calls, kept.Count()})
}

func TestQueryBuiltAfterLoadSeesEverythingOnce(t *testing.T) {
	source := savedWorld(t)
	count := ecs.ComponentOf[int](source)
	source.Spawn(count.With(1))
	e := source.Spawn(count.With(2), source.Partitions().With(1))
	savedEntities(source.Query(ecs.Changed(count)))
	count.Set(e, 3)

	w := savedWorld(t)
	count = ecs.ComponentOf[int](w)
	savedLoad(t, w, savedBytes(t, source))
	changed := w.Query(ecs.Changed(count))
	require.Len(t, savedEntities(changed), 2)
	require.Empty(t, savedEntities(changed))
}

func TestLoadedResourcesEndAsTheyWere(t *testing.T) {
	build := func() *ecs.World {
		w := savedWorld(t)
		ecs.Define(w, ecs.Definition[int]{Init: func(v *int) { *v = 7 }})
		return w
	}
	untouched, zeroed, w := build(), build(), build()
	*ecs.ResourceOf[int](zeroed).Get() = 0
	seven, plain := ecs.ResourceOf[int](w).Get(), ecs.ResourceOf[uint8](w).Get()
	*seven, *plain = 1, 1
	savedLoad(t, w, savedBytes(t, untouched))
	require.Equal(t, []int{7, 0}, []int{*seven, int(*plain)})
	savedLoad(t, w, savedBytes(t, zeroed))
	require.Zero(t, *seven)
}

func TestLargeValuesCrossFrames(t *testing.T) {
	type padded struct {
		A uint8
		B uint32
	}
	type big struct {
		Cells [300_000]uint32
		Items ecs.List[padded]
	}
	source, w := savedWorld(t), savedWorld(t)
	items := make([]padded, 500_000)
	items[0].A, items[499_999].B = 1, 2
	c := ecs.ComponentOf[big](source)
	ecs.ComponentOf[big](w)
	e := source.Archetype(c).Spawn()
	source.Archetype(c).Spawn()
	c.Get(e).Cells[299_999] = 3
	c.Get(e).Items.Set(source, items...)
	savedLoad(t, w, savedBytes(t, source))
	savedSame(t, source, w)
}

func TestMessagesFollowOneAnother(t *testing.T) {
	source, r := newSavedRig(t, 1), newSavedRig(t, 2)
	source.furnish(t)
	var stream bytes.Buffer
	stream.Write(savedMessage("C\x02", savedBody(savedBytes(t, source.World)), 3))
	delta := savedDelta(t, source.World, func() { source.churn(t, 1, 200) })
	stream.Write(delta)
	stream.Write(delta)
	require.NoError(t, source.Query().Export(&stream))
	src := iotest.DataErrReader(iotest.HalfReader(&stream))

	require.NoError(t, r.Load(src))
	require.NoError(t, r.ApplyDelta(src))
	require.ErrorIs(t, r.ApplyDelta(src), ecs.ErrWrongBase)
	savedSame(t, source.World, r.World)
	_, err := r.Import(src)
	require.NoError(t, err)
	require.ErrorIs(t, r.Load(src), io.EOF)
}

func TestSaveRefusals(t *testing.T) {
	refusal := func(prepare func(w *ecs.World)) error {
		w := savedWorld(t)
		prepare(w)
		var out bytes.Buffer
		err := w.Save(&out)
		require.Zero(t, out.Len())
		return err
	}
	require.ErrorContains(t, refusal(func(w *ecs.World) { w.Commands().Spawn() }), "Flush")
	require.ErrorContains(t, refusal(func(w *ecs.World) { w.Spawn(ecs.ManagedOf[string](w).With("")) }), "string holds pointers")
	require.ErrorContains(t, refusal(func(w *ecs.World) {
		savedName[int](w, "twin")
		savedName[uint](w, "twin")
		w.Spawn(ecs.ComponentOf[int](w).With(1), ecs.ComponentOf[uint](w).With(2))
	}), `both the component "twin"`)
	require.ErrorIs(t, refusal(func(w *ecs.World) {
		ecs.Define(w, ecs.Definition[string]{
			Encode: func(*string) ([]byte, error) { return nil, io.ErrClosedPipe },
			Decode: func(*string, []byte) error { return nil },
		})
		*ecs.ResourceOf[string](w).Get() = "x"
	}), io.ErrClosedPipe)
}

// savedFullDisk takes so many bytes and no more.
type savedFullDisk struct {
	room int
	err  error
}

func (d *savedFullDisk) Write(p []byte) (int, error) {
	if d.room -= len(p); d.room < 0 {
		return 0, d.err
	}
	return len(p), nil
}

func TestErrorsOfTheStreamAreReturned(t *testing.T) {
	r, broken := newSavedRig(t, 1), errors.New("broken")
	require.NoError(t, r.Archetype(r.pos).SpawnN(10000, nil))
	data := savedBytes(t, r.World)
	for n := 0; n < len(data); n += 9973 {
		require.ErrorIs(t, r.Save(&savedFullDisk{n, broken}), broken)
		err := r.Load(io.MultiReader(bytes.NewReader(data[:n]), iotest.ErrReader(broken)))
		require.ErrorIs(t, err, broken)
		require.NotErrorIs(t, err, ecs.ErrCorrupt)
	}
	require.ErrorIs(t, r.Save(&savedFullDisk{}), io.ErrShortWrite)
}

func TestLoadRefusals(t *testing.T) {
	r := newSavedRig(t, 1)
	r.furnish(t)
	data := savedBytes(t, r.World)
	load := func(w *ecs.World, data []byte) error { return w.Load(bytes.NewReader(data)) }
	require.ErrorIs(t, r.Load(strings.NewReader("a letter to a friend")), ecs.ErrCorrupt)
	require.ErrorContains(t, load(r.World, append([]byte("BASALTC\x03"), data[8:]...)), "version 3")
	require.ErrorContains(t, load(r.World, savedMessage("C\x02", []byte("\x01\x01x\x63"), 9)), "number 99, that this release does not know")
	require.ErrorContains(t, load(r.World, savedExport(t, r.Query())), "an export, for Import")
	require.ErrorContains(t, load(savedWorld(t), data), `this world does not know: the component "bag" (call ComponentOf or ManagedOf), the chunk value "bounds" (call ChunkValueOf)`)

	savedName[spot](r.World, "pos")
	ecs.ComponentOf[spot](r.World)
	require.ErrorContains(t, load(r.World, data), `both the component "pos"`)
	savedName[savedNote](r.World, "note")
	require.ErrorContains(t, load(r.World, data), "needs Encode and Decode")
	for range r.Query().Chunks() {
		require.Panics(t, func() { _ = load(r.World, data) })
	}
}

func TestSaveNeedsLittleMemory(t *testing.T) {
	r := newSavedRig(t, 1)
	require.NoError(t, r.Archetype(r.pos, r.mixed).SpawnN(500_000, nil))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	require.NoError(t, r.Save(io.Discard))
	runtime.ReadMemStats(&after)
	require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(2<<20))
}
