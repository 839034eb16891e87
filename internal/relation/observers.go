package relation

import (
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
)

// Change is what an Observer is told of.
type Change uint8

const (
	Linked Change = iota
	Unlinked
)

// Observer is called with a link and the address of a copy of its data.
type Observer func(source, target entity.Handle, data unsafe.Pointer)

// news is what the observers have yet to be told. They run once an operation is complete,
// so they never find it half done.
type news struct {
	observers  [2][]*Observer
	log        []uint64 // for each link: the Change, source, target and data
	announcing bool
}

// Observe adds an observer and returns the function that removes it.
func (r *Links) Observe(how Change, fn Observer) (cancel func()) {
	// The list is replaced, never changed, since it may be running.
	r.observers[how] = append(slices.Clip(r.observers[how]), &fn)
	return func() {
		r.observers[how] = slices.DeleteFunc(slices.Clone(r.observers[how]), func(o *Observer) bool { return o == &fn })
	}
}

// noteWords leaves a word for data of no size, so that it has an address.
func (r *Links) noteWords() int { return 3 + max(1, (r.size+7)/8) }

func (r *Links) note(how Change, a, b entity.Handle, data unsafe.Pointer) {
	start := len(r.log)
	r.log = append(r.log, make([]uint64, r.noteWords())...)
	note := r.log[start:]
	if note[0], note[1], note[2] = uint64(how), uint64(a), uint64(b); data != nil {
		copy(bytesOf(note[3:]), r.Of.Memory(data, 1))
	}
}

// Announce tells the observers.
func (r *Links) Announce() {
	if len(r.log) > 0 {
		r.announce()
	}
}

func (r *Links) announce() {
	r.Of.World.Hold()
	r.announcing = true
	defer func() {
		r.log, r.announcing = r.log[:0], false
		r.Of.World.Release()
	}()
	for note := range slices.Chunk(r.log, r.noteWords()) {
		for _, observer := range r.observers[note[0]] {
			(*observer)(entity.Handle(note[1]), entity.Handle(note[2]), unsafe.Pointer(&note[3]))
		}
	}
}
