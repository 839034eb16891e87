package schedule

import (
	"slices"

	"github.com/basalt/basalt/internal/event"
	"github.com/basalt/basalt/internal/store"
)

// Each system sees each event once: it is shown the events from its bookmark up to those
// of its own stage, and the bookmark moves there. While the schedule stays the same and
// every update runs to its end, each bookmark is just one update back. The schedule is
// then regular, and an event is dropped at its date. Otherwise events wait for the end of
// an update in which the last system has seen them.

// openBookmarks gives each system its place at the start of an update. One without a
// bookmark is taken to have run in the last update.
func (s *Schedule) openBookmarks() {
	w := s.World
	if s.regular = true; len(w.Bookmarks) == 0 {
		return
	}
	var byName map[string]store.Moment
	n := 0
	for i := range s.stages {
		usual := store.Moment{Step: w.Steps, Stage: int32(i)}
		for _, sys := range s.stages[i].systems {
			known := n < len(w.Bookmarks) && w.Bookmarks[n].System == sys.Name
			if known {
				sys.next = w.Bookmarks[n].Next
			} else {
				if byName == nil {
					byName = index(w.Bookmarks)
				}
				if sys.next, known = byName[sys.Name]; !known {
					sys.next = usual
				}
			}
			s.regular = s.regular && sys.next == usual
			n++
		}
	}
}

func index(bookmarks []store.Bookmark) map[string]store.Moment {
	byName := make(map[string]store.Moment, len(bookmarks))
	for _, b := range bookmarks {
		byName[b.System] = b.Next
	}
	return byName
}

// closeBookmarks ends an update that started so many stages.
func (s *Schedule) closeBookmarks(started int) {
	w := s.World
	w.Bookmarks = w.Bookmarks[:0]
	if !s.anyEvents() {
		return
	}
	oldest := store.Moment{Step: w.Steps}
	for i := range s.stages {
		for _, sys := range s.stages[i].systems {
			next := store.Moment{Step: w.Steps, Stage: int32(i)}
			if i >= started && s.regular {
				next.Step--
			} else if i >= started {
				next = sys.next
			}
			if w.Bookmarks = append(w.Bookmarks, store.Bookmark{System: sys.Name, Next: next}); next.Before(oldest) {
				oldest = next
			}
		}
	}
	defer func() {
		if !s.anyEvents() {
			w.Bookmarks = w.Bookmarks[:0]
		}
	}()
	s.expire(oldest)
}

// eventQueues returns those of the world.
func (s *Schedule) eventQueues() []*event.Queue {
	for ; s.known < len(s.World.Stateful); s.known++ {
		if q, ok := s.World.Stateful[s.known].State.(*event.Queue); ok {
			s.queues = append(s.queues, q)
		}
	}
	return s.queues
}

func (s *Schedule) anyEvents() bool {
	return slices.ContainsFunc(s.eventQueues(), (*event.Queue).InUse)
}

func (s *Schedule) expire(before store.Moment) {
	for _, q := range s.eventQueues() {
		q.Expire(before)
	}
}
