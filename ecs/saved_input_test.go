package ecs_test

import (
	"bytes"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/faults"
)

// savedForm is one of the three decoders, with a message that a furnished world takes.
type savedForm struct {
	name   string
	letter string // and version
	read   func(w *ecs.World, src io.Reader) error
}

func importAll(w *ecs.World, src io.Reader) error { _, err := w.Import(src); return err }

var savedForms = [...]savedForm{
	{"version2.checkpoint", "C\x02", (*ecs.World).Load},
	{"version2.delta", "D\x02", (*ecs.World).ApplyDelta},
	{"version2.export", "E\x02", importAll},
	{"version1.checkpoint", "C\x01", (*ecs.World).Load},
	{"version1.delta", "D\x01", (*ecs.World).ApplyDelta},
	{"version1.export", "E\x01", importAll},
}

func (f savedForm) sample(t testing.TB) []byte { return savedTestdata(t, f.name) }

// offer hands a message to a world. If it is refused, nothing may change or leak; if
// not, the world must be sound.
func (f savedForm) offer(t testing.TB, r *savedRig, message []byte) error {
	state := func() []any {
		return []any{savedBytes(t, r.World), r.notes, r.Restores(), r.Stats().Buffers, r.Stats().Memory.InUse}
	}
	before := state()
	err := f.read(r.World, bytes.NewReader(message))
	if err != nil {
		require.Equal(t, before, state(), "%s: %v", f.name, err)
	}
	require.NoError(t, r.Audit())
	return err
}

func savedFurnished(t testing.TB) *savedRig {
	r := newSavedRig(t, 1, ecs.WithMemoryLimit(64<<20))
	r.furnish(t)
	return r
}

func TestDamagedInputIsRefused(t *testing.T) {
	r := savedFurnished(t)
	for _, f := range savedForms {
		message := f.sample(t)
		body := savedBody(message)
		for n := 0; n < len(message); n += savedStride() {
			require.ErrorIs(t, f.offer(t, r, message[:n]), ecs.ErrCorrupt)
			flipped := slices.Clone(message)
			flipped[n] ^= 1 << (n % 8)
			require.Error(t, f.offer(t, r, flipped))
		}
		for n := 0; n < len(body); n += savedStride() {
			require.ErrorIs(t, f.offer(t, r, savedMessage(f.letter, body[:n], 64)), ecs.ErrCorrupt)
		}
		require.ErrorIs(t, f.offer(t, r, savedMessage(f.letter, append(body, 0), len(body))), ecs.ErrCorrupt)
	}
}

// survive offers a body with the right CRCs, and reports whether it was taken. A world
// that took it must go on working.
func (f savedForm) survive(t testing.TB, r *savedRig, body []byte) bool {
	if f.offer(t, r, savedMessage(f.letter, body, 1<<20)) != nil {
		return false
	}
	sum := r.Checksum()
	savedLoad(t, r.World, savedBytes(t, r.World))
	require.Equal(t, sum, r.Checksum())
	r.Spawn(r.pos.With(savedPos{}))
	require.NoError(t, r.Update(1))
	r.Query().Despawn()
	r.Shrink()
	require.NoError(t, r.Audit())
	require.Zero(t, r.Stats().Buffers)
	return true
}

func TestEditedInputIsRefusedOrSound(t *testing.T) {
	r := savedFurnished(t)
	start := savedBytes(t, r.World)
	for _, f := range savedForms {
		body := savedBody(f.sample(t))
		for i := 0; i < len(body); i += savedStride() {
			old := body[i]
			for _, body[i] = range []byte{old + 1, old ^ 0x80, 0} {
				if f.survive(t, r, body) {
					savedLoad(t, r.World, start)
				}
			}
			body[i] = old
		}
	}
}

func TestEachIndexMustOccurOnce(t *testing.T) {
	const first, last = 1 << 32, 1<<63 - 1<<32                // generations
	message := func(fresh uint64, lists ...[]uint64) []byte { // rows, free ids and retired ones
		body := []byte{0, 1, 0, byte(len(lists[0]))}
		for i, list := range lists {
			body = append(body, byte(len(list)))
			for _, id := range list {
				body = binary.LittleEndian.AppendUint64(body, id)
			}
			if i == 0 {
				body = binary.LittleEndian.AppendUint64(append(body, 0), fresh)
			}
		}
		return savedMessage("C\x01", append(body, 0, 0, 0), 1<<20)
	}
	r := savedFurnished(t)
	for want, lists := range map[string][][]uint64{
		"add up":           {{first | 1}, nil, nil},
		"entity 0x3 ":      {{3, first | 1, first | 2}, nil, nil},
		"0x100000000 ":     {{first, first | 1, first | 2}, nil, nil},
		"0x100000004 ":     {{first | 2, first | 3, first | 4}, nil, nil},
		"0x200000001 ":     {{first | 1, 2*first | 1, first | 2}, nil, nil},
		"free id":          {{first | 1, first | 2}, {2*first | 2}, nil},
		"retired index 1 ": {{first | 1, first | 2}, nil, {1}},
		"retired index 2 ": {{first | 1}, nil, {3, 2}},
	} {
		require.ErrorContains(t, savedForms[0].offer(t, r, message(first|4, lists...)), want)
	}

	savedLoad(t, r.World, message(first|4, []uint64{last | 1}, []uint64{5*first | 3}, []uint64{2}))
	replica := savedFurnished(t)
	savedLoad(t, replica.World, savedBytes(t, r.World))
	delta := savedDelta(t, r.World, func() { require.True(t, r.Despawn(last|1)) }) // which retires it too
	require.NoError(t, replica.ApplyDelta(bytes.NewReader(delta)))
	require.Equal(t, []ecs.Entity{5*first | 3, first | 4}, []ecs.Entity{replica.Spawn(), replica.Spawn()})
	require.NoError(t, replica.Audit())
}

// savedEnd is an empty reader that tells when it is reached.
type savedEnd func()

func (reached savedEnd) Read([]byte) (int, error) {
	reached()
	return 0, io.EOF
}

func TestClaimsCostNoMemory(t *testing.T) {
	numbers := func(xs ...uint64) (b []byte) {
		for _, x := range xs {
			b = binary.AppendUvarint(b, x)
		}
		return b
	}
	const many = 1 << 25
	fresh := []byte{1, 0, 0, 0, 1, 0, 0, 0}
	for name, body := range map[string][]byte{
		"a name":   numbers(1, many),
		"rows":     slices.Concat(numbers(0, 1, 0, many, 4096), make([]byte, 8*4096)),
		"free ids": slices.Concat(numbers(0, 0), fresh, numbers(many)),
		"events":   slices.Concat([]byte("\x01\x03hit"), numbers(4, 19, 0, 0, 0), fresh, numbers(0, 0, 0, 0, 0, 1, 0, 0, many)),
		"a field":  slices.Concat([]byte("\x01\x05clock"), numbers(3, 19, 1, 1, 'x', 18, many, 7, 0, 0), fresh, numbers(0, 0, 0, 0, 0)),
	} {
		r := newSavedRig(t, 1)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		message, peak := savedMessage("C\x01", body, len(body)), int64(-1)
		err := r.Load(io.MultiReader(bytes.NewReader(message[:len(message)-8]), savedEnd(func() { peak = r.Stats().Memory.InUse })))
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, name)
		runtime.ReadMemStats(&after)
		require.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(8<<20), name)
		require.True(t, peak >= 0 && peak < 1<<20, "%s: %d bytes off the heap", name, peak)
	}
	require.ErrorIs(t, savedForms[0].offer(t, savedFurnished(t), savedMessage("C\x01", numbers(0, 1, 0, many), 99)), arena.ErrOutOfMemory)
}

func TestDecodersSurviveEveryFailedAllocation(t *testing.T) {
	source := savedFurnished(t)
	delta := savedDelta(t, source.World, func() {
		savedAdvance(source)
		require.NoError(t, source.Archetype(source.pos, source.bag).SpawnN(9000, nil))
	})
	for i, message := range [][]byte{savedBytes(t, source.World), delta, savedExport(t, source.Query())} {
		n := 1
		for failed := true; failed; n++ {
			r := savedFurnished(t)
			var err error
			failed = faults.FailAllocation(n, func() { err = savedForms[i].offer(t, r, message) })
			if err != nil { // some allocations have a smaller one to fall back on
				require.True(t, failed)
				require.ErrorIs(t, err, arena.ErrOutOfMemory)
			}
		}
		require.Greater(t, n, 20)
	}
}

func TestPanickingDecodeLeavesTheWorld(t *testing.T) {
	r := savedFurnished(t)
	data, used := savedBytes(t, r.World), r.Stats().Memory.InUse
	ecs.Define(r.World, ecs.Definition[savedNote]{Name: "note", Decode: func(*savedNote, []byte) error { r.Spawn(); return nil }})
	sum := r.Checksum()
	require.Panics(t, func() { _ = r.Load(bytes.NewReader(data)) })
	require.Equal(t, sum, r.Checksum())
	require.Equal(t, used, r.Stats().Memory.InUse)
	require.True(t, r.Alive(r.Spawn()))
}

// fuzz mutates bodies and frames them afresh, so that mutations get past the CRCs.
func (form savedForm) fuzz(f *testing.F) {
	f.Add(savedBody(form.sample(f)))
	for seed := range uint64(4) {
		r := savedFurnished(f)
		delta := savedDelta(f, r.World, func() { r.churn(f, seed, 30) })
		messages := map[byte][]byte{'C': savedBytes(f, r.World), 'D': delta, 'E': savedExport(f, r.Query())}
		f.Add(savedBody(messages[form.letter[0]]))
	}
	f.Fuzz(func(t *testing.T, body []byte) { form.survive(t, savedFurnished(t), body) })
}

func FuzzLoadVersion1(f *testing.F) { savedForms[3].fuzz(f) }
func FuzzLoad(f *testing.F)         { savedForms[0].fuzz(f) }
func FuzzApplyDelta(f *testing.F)   { savedForms[1].fuzz(f) }
func FuzzImport(f *testing.F)       { savedForms[2].fuzz(f) }
