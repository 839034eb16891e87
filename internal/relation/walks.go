package relation

import (
	"errors"
	"fmt"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/goroutine"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/stream"
)

// A walk over an entity's links takes a few nanoseconds, so it can afford neither an atomic
// count nor a defer. It sets a plain flag, which refuses a change at once, and it checks the
// Version after each link, which catches any change that the flag missed: in a paused walk,
// from another goroutine, or while workers are running, when the flag is left alone as they
// would fight over its cache line. A flag that a panic left is known by the stack.

type walks struct {
	named    sync.Once
	loopFile string // the source file that has the iterators, and nothing else
	workers  *pool.Pool
	_        [64]byte
	walking  bool
	_        [64]byte
}

// Live reports whether e is alive and may have links.
func (r *Links) Live(e entity.Handle) bool { return r.covers(e) && r.alive(e) }

// List returns one list of an entity that is Live.
func (r *Links) List(e entity.Handle, side Side) []entity.Handle { return r.items(r.head(e, side)) }

// TargetData returns the address of the data of the first link from an entity that has one.
func (r *Links) TargetData(e entity.Handle) unsafe.Pointer { return r.data(*r.head(e, Out)) }

// SourceData returns the address of the data of a link that is there.
func (r *Links) SourceData(source, target entity.Handle) unsafe.Pointer {
	return r.dataAt(source, r.find(source, Out, target))
}

// BeginWalk sets the flag if it should, and reports whether EndWalk must follow.
func (r *Links) BeginWalk() bool {
	if r.flag() || r.workers.Sharing() {
		return false
	}
	r.setFlag(true)
	return true
}

// Ahead is how many entities' lists FetchAhead asks for.
const Ahead = 32

// cachedWords is the size up to which lists are likely to be in the cache.
const cachedWords = 1 << 17

// FetchAhead starts to load one list of each of the entities whose indices come soon after
// that of e. Lists lie anywhere, and a pass over rows mostly meets indices in order.
func (r *Links) FetchAhead(e entity.Handle, side Side) {
	first := 2*(int(uint32(e))+Ahead) + int(side)
	if len(r.words) < cachedWords || first+2*Ahead > len(r.heads) {
		return
	}
	var lines [Ahead]uint64
	heads, base := r.heads[first:][:2*Ahead], uint64(uintptr(unsafe.Pointer(&r.words[0])))
	for i := range lines {
		lines[i] = base + 8*uint64(uint32(heads[2*i]))&uint64(int64(heads[2*i])>>63)
	}
	stream.Prefetch(lines[:])
}

// EndWalk clears the flag.
func (r *Links) EndWalk() { r.setFlag(false) }

// Readers on several goroutines race for the flag, to no harm.
//
//go:norace
func (r *Links) flag() bool { return r.walking }

//go:norace
func (r *Links) setFlag(on bool) { r.walking = on }

// ErrChanged is the panic of a walk during which the relation changed.
var ErrChanged = errors.New("ecs: a relation changed inside a loop over its links; record the change in Commands")

// begin comes before any change that users ask for.
func (r *Links) begin(call string) {
	if r.Of.Writer > 0 {
		r.Of.AwaitReaders()
	}
	r.CheckUnused(call)
}

func (r *Links) CheckUnused(call string) {
	if r.walking || r.announcing || r.Of.Filtering.Any() {
		r.refuse(call)
	}
}

func (r *Links) refuse(call string) {
	if r.walking {
		running, _ := goroutine.Frames(r.loopFile)
		r.walking = running > 0
	}
	if r.walking || r.announcing || r.Of.Filtered() {
		panic(fmt.Sprintf("ecs: %s may change the relation %v, which its observers, a loop over its links and a pass "+
			"that matches by it may not do; record the change in Commands instead", call, r.Of.Go))
	}
}
