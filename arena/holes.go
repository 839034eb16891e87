package arena

import (
	"math/bits"
	"slices"
)

// A hole is a part of a slab that belongs to no block. Its capacity is its length.
type hole struct {
	bytes []byte
	state state
	huge  bool // huge pages have been asked for
}

// A state is what is known of a hole. Two merged holes take the greater.
type state uint8

const (
	fresh     state = iota // zero and untouched
	discarded              // its whole pages have been given back
	dirty
)

// holes holds the space from which new blocks are cut.
type holes struct {
	current hole     // cut from the front, so that consecutive blocks are adjacent
	bins    [][]hole // the others, by the bit length of their size
}

func (s *holes) add(h hole) {
	if len(h.bytes) == 0 {
		return
	}
	bin := bits.Len(uint(len(h.bytes)))
	for len(s.bins) <= bin {
		s.bins = append(s.bins, nil)
	}
	s.bins[bin] = append(s.bins[bin], h)
}

func (s *holes) setCurrent(h hole) {
	s.add(s.current)
	s.current = h
}

// seek makes the current hole one of at least span bytes, if it finds one.
func (s *holes) seek(span int) bool {
	if len(s.current.bytes) >= span {
		return true
	}
	// Only the first bin can hold holes that are too short. A few tries there
	// keep the search brief however many it has.
	const tries = 16
	for bin := bits.Len(uint(span)); bin < len(s.bins); bin++ {
		list := s.bins[bin]
		for i := len(list) - 1; i >= max(0, len(list)-tries); i-- {
			if h := list[i]; len(h.bytes) >= span {
				s.bins[bin] = slices.Delete(list, i, i+1)
				s.setCurrent(h)
				return true
			}
		}
	}
	return false
}

// appendUsed appends the holes that are not fresh to list.
func (s *holes) appendUsed(list []hole) []hole {
	list = append(list, s.current)
	for _, bin := range s.bins {
		list = append(list, bin...)
	}
	return slices.DeleteFunc(list, func(h hole) bool { return h.state == fresh || len(h.bytes) == 0 })
}

// drain removes and returns every hole.
func (s *holes) drain() []hole {
	s.setCurrent(hole{})
	list := slices.Concat(s.bins...)
	s.reset()
	return list
}

func (s *holes) reset() {
	s.current = hole{}
	for i, list := range s.bins {
		s.bins[i] = slices.Delete(list, 0, len(list))
	}
}
