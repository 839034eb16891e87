package owned

import (
	"unsafe"

	"github.com/basalt/basalt/internal/schema"
)

// holder says who has a buffer, as far as the heap knows.
type holder uint8

const (
	stored   holder = iota // a component value or a queued command
	released               // nobody: a command has let go of it, for the value that it stores
	loose                  // the user, who may have assigned it to a stored value since
)

func (h *Heap) hand(s *slot, to holder) {
	if s.holder == loose {
		h.loose.Add(-1)
	}
	if s.holder != to {
		s.holder = to
	}
}

// AnyLoose reports whether some buffer has not been seen in a value.
func (h *Heap) AnyLoose() bool { return h.loose.Load() > 0 }

// IsLoose reports whether r has not been seen in a value.
func (h *Heap) IsLoose(r schema.Ref) bool {
	if !h.AnyLoose() {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	s := h.find(r)
	return s != nil && s.holder == loose
}

// Settle notes that the n stored values from p on own their buffers. They may be being
// written meanwhile, since a Ref that is not valid is ignored.
//
//go:norace
func (h *Heap) Settle(t *schema.Type, p unsafe.Pointer, n int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, f := range t.Refs {
		for i := range n {
			if r := *f.In(t.At(p, i)); int32(r.Generation-h.oldestLoose) >= 0 { // spares most a cache miss
				if s := h.find(r); s != nil {
					h.hand(s, stored)
				}
			}
		}
	}
}

// Claim returns a stored buffer with the contents of r, which is Valid once resolved: r itself
// if no value has it, or else a copy.
func (h *Heap) Claim(r schema.Ref) (claimed schema.Ref, err error) {
	if h.adopt(r) {
		return r, nil
	}
	from, own := h.Resolve(&r)
	err = h.Splice(&claimed, 0, from.Bytes(*own), true)
	return claimed, err
}

func (h *Heap) adopt(r schema.Ref) bool {
	s := h.find(r)
	if s == nil {
		return false
	}
	h.lock()
	defer h.mu.Unlock()
	free := s.holder != stored
	h.hand(s, stored)
	return free
}

// Release lets the next Claim take a stored buffer without a copy.
func (h *Heap) Release(r schema.Ref) {
	if s := h.find(r); s != nil {
		h.hand(s, released)
	}
}

// Unclaim gives a buffer that Claim took without a copy back to the user.
func (h *Heap) Unclaim(r schema.Ref) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s := h.find(r); s != nil && s.holder != loose {
		s.holder = loose
		if h.loose.Add(1) == 1 || int32(s.generation-h.oldestLoose) < 0 {
			h.oldestLoose = s.generation
		}
	}
}

// FreeUnowned frees a buffer that no value has.
func (h *Heap) FreeUnowned(r schema.Ref) {
	if h.adopt(r) {
		h.Free(r)
	}
}
