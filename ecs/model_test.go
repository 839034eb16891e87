package ecs_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/race"
)

// modelRun makes the calls that a string of bytes chooses, on a world and on
// plain maps, and requires the two to agree.
type modelRun struct {
	t testing.TB
	*modelRig
	modelState

	script []byte
	at     int
	last   string

	// A run favours a few kinds and switches only some, so that its tables grow
	// large and many stay on the short paths.
	favourites     [4]modelShape
	switchable     kindSet
	watch, observe bool
	crowd          int
	rigs           int // so far; two in three copy only what changed

	ledger, elsewhere modelLedger // all values, and those outside the world under test
	fuse              modelFuse
	updating          modelUpdate
	passes            []ecs.Entity // the first entity of each chunk of each Changed pass
}

// choose returns a number below n, which is at most 256.
func (r *modelRun) choose(n int) int {
	if r.at++; r.at > len(r.script) {
		return 0
	}
	return int(r.script[r.at-1]) % n
}

func (r *modelRun) seed() uint32 { return uint32(r.choose(8) * r.choose(256)) }

func (r *modelRun) size() int {
	return max(0, []int{0, 8, 64, 300, 1024, 2048, 4096, 4096, 8192}[r.choose(9)]+r.choose(5)-2)
}

func (r *modelRun) someKinds(most int) (s kindSet) {
	for range r.choose(most + 1) {
		s |= 1 << r.choose(modelKinds)
	}
	return s
}

func (r *modelRun) anyShape() modelShape {
	return modelShape{r.someKinds(4) | kindSet(r.choose(2)), ecs.Partition(max(0, r.choose(8)-4)), modelColour(max(0, r.choose(8)-5))}
}

func (r *modelRun) shape() modelShape {
	if i := r.choose(6); i < len(r.favourites) {
		return r.favourites[i]
	}
	return r.anyShape()
}

func (r *modelRun) filter() modelFilter {
	switch r.choose(6) {
	case 5:
		return modelFilter{all: r.shape(), none: r.someKinds(1), exact: true}
	case 4:
		return modelFilter{all: modelShape{kinds: r.someKinds(1)}, link: r.someLinkTerm()}
	case 0:
		return modelFilter{all: r.shape()}
	case 1:
		return modelFilter{all: modelShape{kinds: r.someKinds(1)}, none: r.someKinds(2)}
	case 2:
		return modelFilter{anyOf: r.someKinds(3), none: r.someKinds(1)}
	}
	return modelFilter{all: modelShape{kinds: r.someKinds(1), partition: ecs.Partition(r.choose(4))}}
}

// entity returns a handle that is most often alive, and now and then made up.
func (r *modelRun) entity() (e ecs.Entity) {
	for try := 0; try < 3 && len(r.known) > 0 && r.live[e] == nil; try++ {
		e = r.known[len(r.known)-1-r.choose(256)*(1+r.choose(2)*r.choose(16))%len(r.known)]
	}
	switch r.choose(32) {
	case 1:
		return 0
	case 2:
		return e ^ 1<<(32+r.choose(31))
	}
	return e
}

func (r *modelRun) step() {
	choice := r.choose(modelWeight)
	for _, op := range modelOps {
		if choice -= op.weight; choice < 0 {
			r.last = op.name
			op.run(r)
			break
		}
	}
	r.expect(r.Len() == len(r.live), "the number", 0)
}

// modelTrace is what a stretch of steps showed. A checksum covers ids and order.
type modelTrace struct {
	checksums [2]uint64
	passes    []ecs.Entity
}

func (r *modelRun) steps(n int) (trace modelTrace) {
	trace.checksums[0], r.passes = r.Checksum(), nil
	for range n {
		r.step()
	}
	r.checkAll()
	trace.checksums[1], trace.passes = r.Checksum(), r.passes
	return trace
}

func (r *modelRun) newRig(w *ecs.World) *modelRig {
	return newModelRig(r.t, w, r.ledger, r.watch, r.observe)
}

func (r *modelRun) emptyRig(workers int) *modelRig {
	options := []ecs.Option{ecs.WithWorkers(workers)}
	if (int(r.switchable)+r.rigs)%3 != 0 {
		options = append(options, ecs.WithIncrementalSnapshots())
	}
	r.rigs++
	return r.newRig(defineModelTypes(ecs.NewWorld(options...), r.ledger, &r.fuse))
}

// modelCopiers each return a new rig with the state of the run's, which is also in s.
var modelCopiers = []func(r *modelRun, s *ecs.Snapshot, workers int) *modelRig{
	func(r *modelRun, s *ecs.Snapshot, workers int) *modelRig {
		rig := r.emptyRig(workers)
		require.NoError(r.t, rig.Restore(s))
		return rig
	},
	func(r *modelRun, _ *ecs.Snapshot, workers int) *modelRig {
		fork, err := r.Fork(ecs.WithWorkers(workers))
		require.NoError(r.t, err)
		return r.newRig(fork)
	},
	func(r *modelRun, _ *ecs.Snapshot, workers int) *modelRig {
		var file bytes.Buffer
		require.NoError(r.t, r.Save(&file))
		rig := r.emptyRig(workers)
		require.NoError(r.t, rig.Load(&file))
		r.count(r.ledger, 1) // loaded values come through no hook
		return rig
	},
	func(r *modelRun, s *ecs.Snapshot, workers int) *modelRig {
		// The replica strays for some steps, and a delta brings it back.
		state := r.clone()
		r.modelRig = r.emptyRig(workers)
		require.NoError(r.t, r.Restore(s))
		r.rewind(state, r.at/2)
		r.steps(12)
		var base ecs.Snapshot
		var delta bytes.Buffer
		require.NoError(r.t, errors.Join(r.Snapshot(&base), ecs.WriteDelta(&delta, &base, s), base.Close(), r.ApplyDelta(&delta)))
		state.count(r.ledger, 1)
		return r.modelRig
	},
}

// rewind goes back to a state that the world has just been given.
func (r *modelRun) rewind(state modelState, at int) {
	r.modelState, r.at = state.clone(), at
	r.forgetDeadLocals()
	r.installSystems()
	clear(r.observed)
	clear(r.observedLinks)
	for l := range r.links {
		if r.observedLinks != nil {
			r.observedLinks[l] = true
		}
	}
	for e, m := range r.live {
		if r.observed != nil && m.kinds.has(oddKind) {
			r.observed[e] = true
		}
	}
}

// replay makes the same steps three times: on a copy of the world, on the world,
// and on the world once it is restored.
func (r *modelRun) replay(s *ecs.Snapshot, n int) {
	copier, workers := modelCopiers[r.choose(256)%len(modelCopiers)], 1+r.choose(4)
	require.NoError(r.t, r.Snapshot(s))
	state, at, rig := r.clone(), r.at, r.modelRig
	clear(r.elsewhere)
	state.count(r.elsewhere, 2)

	r.modelRig = copier(r, s, workers)
	r.rewind(state, at)
	onCopy := r.steps(n)
	require.NoError(r.t, r.Close())
	state.count(r.elsewhere, -1)

	r.modelRig = rig
	r.rewind(state, at)
	first := r.steps(n)
	require.Equal(r.t, first.checksums, onCopy.checksums, "a copy went another way from byte %d", at)

	require.NoError(r.t, r.Restore(s))
	r.rewind(state, at)
	require.Equal(r.t, first, r.steps(n), "a replay went another way from byte %d", at)
}

// runModel returns a hash of the checksums along the way.
func runModel(t testing.TB, script []byte, workers, crowd int) (sum uint64) {
	r := &modelRun{t: t, script: script, crowd: crowd, ledger: modelLedger{}, elsewhere: modelLedger{}}
	r.modelState = modelState{live: map[ecs.Entity]*modelEntity{}, ever: map[ecs.Entity]bool{}, links: map[modelLink]uint32{}, hookedResource: initSeed}
	r.watch, r.observe, r.switchable = r.choose(2) == 1, r.choose(2) == 1, r.someKinds(6)
	for i := range r.favourites {
		r.favourites[i] = r.anyShape()
	}
	r.modelRig = r.emptyRig(workers)
	var snapshot ecs.Snapshot
	defer func() { _, _ = r.Close(), snapshot.Close() }()
	for r.at < len(script) {
		if n := 1 + r.choose(48); r.choose(3) == 1 {
			r.replay(&snapshot, n)
		} else {
			r.steps(n)
		}
		sum = 31*sum + r.Checksum()
	}
	r.Reset()
	r.Shrink()
	require.LessOrEqual(t, r.Stats().Memory.Blocks, 4, "only the records, two lattices and a field may be left")
	r.elsewhere.add(r.hookedResource, 1)
	require.True(t, maps.Equal(r.elsewhere, r.ledger), "Reset destroys every value once, but the resource")
	require.NoError(t, errors.Join(snapshot.Close(), r.Close()))
	require.Empty(t, r.ledger)
	return sum
}

func modelScript(seed uint64, length int) []byte {
	source, script := rand.NewPCG(seed, 0), make([]byte, length)
	for i := range script {
		script[i] = byte(source.Uint64() >> 56)
	}
	return script
}

// collectConstantly keeps the garbage collector running until the test ends.
func collectConstantly(t *testing.T) {
	var running sync.WaitGroup
	running.Go(func() {
		for t.Context().Err() == nil {
			runtime.GC()
			time.Sleep(time.Millisecond)
		}
	})
	t.Cleanup(running.Wait)
}

// scaled returns full, or less where tests are slow or should be short.
func scaled(full, less int) int {
	if testing.Short() || race.Enabled {
		return less
	}
	return full
}

func TestModel(t *testing.T) {
	for seed := range scaled(6, 1) {
		t.Run("large/"+strconv.Itoa(seed), func(t *testing.T) { runModel(t, modelScript(uint64(seed), 2500), 1+seed%3, 6000) })
	}
	for seed := range scaled(20, 6) {
		t.Run("small/"+strconv.Itoa(seed), func(t *testing.T) { runModel(t, modelScript(uint64(100+seed), 5000), 2, -1) })
	}
}

// The same figure on every platform, build and number of workers.
func TestModelHasItsRecordedChecksum(t *testing.T) {
	for _, workers := range []int{3, 1}[:scaled(2, 1)] {
		require.Equal(t, "80ba309e7718f15b", fmt.Sprintf("%016x", runModel(t, modelScript(7, 2500), workers, 1000)))
	}
}

func TestModelUnderConstantGC(t *testing.T) {
	collectConstantly(t)
	runModel(t, modelScript(1000, scaled(12_000, 4000)), 2, -1)
}

func FuzzModel(f *testing.F) {
	for seed := range uint64(4) {
		f.Add(modelScript(2000+seed, 300))
	}
	f.Fuzz(func(t *testing.T, script []byte) { runModel(t, script[:min(len(script), 2000)], 2, 3000) })
}
