package cluster

import (
	"errors"
	"slices"

	"github.com/basalt/basalt/internal/ranks"
)

// What one process sends another is a row of envelopes.
const (
	parcelEnvelope = iota
	addressEnvelope
	letterEnvelope
)

var errTampered = errors.New("its world was updated, restored, loaded or reset by itself; use the calls of the Simulation")

// advance runs a job on each tile, and then settles what belongs elsewhere.
func (s *engine) advance(call ranks.Call, steps uint64, job func(t *tile) error) error {
	err := s.eachTile(s.tiles, func(t *tile) error {
		if t.world.Steps() != s.steps || t.world.Restores() != t.restores {
			return errTampered
		}
		if err := t.world.Flush(); err != nil {
			return err
		}
		t.collectLetters()
		if err := job(t); err != nil {
			return err
		} else if err := t.world.Flush(); err != nil {
			return err
		} else if t.world.Steps() != steps || t.world.Restores() != t.restores {
			return errTampered
		}
		t.collectLetters()
		if err := t.depart(); err != nil {
			return err
		}
		if t.settleIndex(); len(t.letters) > 0 {
			t.byID()
		}
		return nil
	})
	s.steps = steps
	unaddressed, err := s.exchange(call, err)
	if err != nil {
		return err
	}
	err = s.eachTile(s.tiles, (*tile).unpack)
	if s.mail {
		if err = s.forward(call, unaddressed, err); err != nil {
			return err
		}
	}
	if err == nil {
		err = s.eachTile(s.tiles, func(t *tile) error {
			defer t.settleIndex()
			t.deliverLetters()
			return t.world.Flush()
		})
	}
	return s.group.Agree(call, err)
}

// send passes s.out on, and returns what came, this process's own part too.
func (s *engine) send(call ranks.Call, failure error) ([][]byte, error) {
	rank := s.group.Rank
	own := s.out[rank]
	s.out[rank] = nil
	in, err := s.group.Exchange(call, s.out, failure)
	s.out[rank] = own
	for to, sent := range s.out {
		if s.out[to] = sent[:0]; cap(sent) > 16<<20 {
			s.out[to] = nil
		}
	}
	return append(slices.Clip(in), own), err
}

// exchange fills the tiles' inboxes, and returns the letters whose addresses this process keeps.
func (s *engine) exchange(call ranks.Call, failure error) (unaddressed []letter, err error) {
	for i := 0; i < len(s.tiles) && failure == nil; i++ {
		s.post(s.tiles[i])
	}
	in, err := s.send(call, failure)
	if err != nil {
		return nil, err
	}
	for _, message := range in {
		for r := reader(message); len(r) > 0; {
			switch r.number() {
			case parcelEnvelope:
				t := s.byNumber[r.number()]
				t.inbox = append(t.inbox, parcel{r.number(), r.sized()})
			case addressEnvelope:
				s.noteAddress(whereabouts{ID(le.Uint64(r.take(8))), r.number()})
			case letterEnvelope:
				l := r.letter()
				l.value = slices.Clone(l.value) // it outlasts this exchange
				unaddressed = append(unaddressed, l)
			}
		}
	}
	return unaddressed, nil
}

func (s *engine) post(t *tile) {
	for to, o := range t.outbox {
		if here := s.byNumber[to]; here != nil {
			here.inbox = append(here.inbox, parcel{t.number, o.data})
		} else {
			out := &s.out[s.owners[to]]
			*out = appendSized(appendNumbers(*out, parcelEnvelope, to, t.number), o.data)
		}
	}
	for _, news := range t.moves {
		out := &s.out[s.keeperOf(news.id)]
		*out = appendNumbers(le.AppendUint64(appendNumbers(*out, addressEnvelope), uint64(news.id)), news.tile)
	}
	t.moves = t.moves[:0]
	t.letters = slices.DeleteFunc(t.letters, func(l letter) bool {
		if t.byID().own[l.to] != 0 {
			return false
		}
		out := &s.out[s.keeperOf(l.to)]
		*out = l.append(appendNumbers(*out, letterEnvelope))
		return true
	})
}

// forward sends letters on to their tiles.
func (s *engine) forward(call ranks.Call, letters []letter, failure error) error {
	for _, l := range letters {
		if to := s.addressOf(l.to); to >= 0 {
			out := &s.out[s.owners[to]]
			*out = l.append(appendNumbers(*out, to))
		}
	}
	in, err := s.send(call, failure)
	for i := 0; i < len(in) && err == nil; i++ {
		for r := reader(in[i]); len(r) > 0; {
			t := s.byNumber[r.number()]
			t.letters = append(t.letters, r.letter())
		}
	}
	return err
}
