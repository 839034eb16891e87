package cluster

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// Letter is a message to an entity, wherever it is.
type Letter[T any] struct {
	To    ID
	Value T
}

// Delivery is a [Letter] that has reached an entity of this tile. As with any event, that entity may be
// gone by the time it is read.
type Delivery[T any] struct {
	To    ecs.Entity
	Value T
}

// MailOf gives a tile two queues of events. Call it in Config.Setup. A letter that is sent to the first in one
// step is in the second, of its entity's tile, in the next step. Deliveries are in the order of the tiles
// that sent them, and then as sent. A letter to an entity that is dead by then is dropped.
//
// It panics if T holds a pointer, an Entity, a Text or a List.
func MailOf[T, P any](t *Tile[P]) (send ecs.Events[Letter[T]], receive ecs.Events[Delivery[T]]) {
	w, value := t.World, layout.Of[T]()
	if !leaves.ReferencesOf(value).BytesOnly() {
		panic(fmt.Sprintf("cluster: a letter cannot carry a %v, which holds a pointer, an Entity, a Text or a List", value.Go))
	}
	send, receive = ecs.EventsOf[Letter[T]](w), ecs.EventsOf[Delivery[T]](w)
	if slices.ContainsFunc(t.tile.mailboxes, func(m mailbox) bool { return m.value == value }) {
		return send, receive
	}
	t.tile.checkInSetup("MailOf")
	mark := ecs.ResourceOf[collected[T]](w)
	t.tile.mailboxes = append(t.tile.mailboxes, mailbox{
		value: value,
		collect: func(take func(ID, []byte)) {
			letters, seen := send.Read(), mark.Get()
			if seen.Step != w.Steps() {
				seen.Count = 0
			}
			for _, l := range letters[seen.Count:] {
				take(l.To, bytesOf([]T{l.Value}))
			}
			seen.Step, seen.Count = w.Steps(), uint64(len(letters))
		},
		unread: func(visit func(ecs.Entity, []byte)) {
			for _, d := range receive.Read() {
				visit(d.To, bytesOf([]T{d.Value}))
			}
		},
		deliver: func(to ecs.Entity, data []byte) {
			var value [1]T
			copy(bytesOf(value[:]), data)
			receive.Send(w.Commands(), Delivery[T]{to, value[0]})
		},
	})
	return send, receive
}

// collected counts the letters in the queue that have been taken, so that any others are in checkpoints.
type collected[T any] struct{ Step, Count uint64 }

type mailbox struct {
	value   *layout.Type
	collect func(take func(to ID, value []byte))
	unread  func(visit func(to ecs.Entity, value []byte))
	deliver func(to ecs.Entity, value []byte)
}

type letter struct {
	to                   ID
	mailbox, from, order int
	value                []byte
}

func (l letter) append(dst []byte) []byte {
	return appendSized(appendNumbers(le.AppendUint64(dst, uint64(l.to)), l.mailbox, l.from, l.order), l.value)
}

func (r *reader) letter() letter {
	return letter{ID(le.Uint64(r.take(8))), r.number(), r.number(), r.number(), r.sized()}
}

func (t *tile) collectLetters() {
	for i, m := range t.mailboxes {
		m.collect(func(to ID, value []byte) {
			t.letters = append(t.letters, letter{to, i, t.number, len(t.letters), value})
		})
	}
}

// redirectDeliveries sends letters after an entity that a Change moves before it has read them.
func (t *tile) redirectDeliveries() {
	for i, m := range t.mailboxes {
		m.unread(func(to ecs.Entity, value []byte) {
			if _, leaving := t.leaving[to]; leaving {
				id, _ := t.ids.Value(to)
				t.letters = append(t.letters, letter{id, i, t.number, len(t.letters), value})
			}
		})
	}
}

func (t *tile) deliverLetters() {
	slices.SortFunc(t.letters, func(a, b letter) int { return cmp.Or(a.from-b.from, a.order-b.order) })
	for _, l := range t.letters {
		if e := t.byID().own[l.to]; e != 0 {
			t.mailboxes[l.mailbox].deliver(e, l.value)
		}
	}
	t.letters = slices.Delete(t.letters, 0, len(t.letters))
}

// A letter to an entity in another tile goes by the process that keeps that entity's address. Addresses are
// spread by a hash, and there is one only for an entity that has left the tile of its birth. They are no
// part of the state: after a load, the tiles report them again.

// whereabouts is the news that an entity has a new address.
type whereabouts struct {
	id   ID
	tile int
}

func (t *tile) reportNewcomers() {
	t.eachOwnID(func(_ ecs.Entity, id ID) {
		if t.mailboxes != nil && id.birthplace() != t.number {
			t.moves = append(t.moves, whereabouts{id, t.number})
		}
	})
}

func (s *engine) keeperOf(id ID) int {
	return int(uint64(id) * 0x9e3779b97f4a7c15 >> 32 % uint64(s.group.Size))
}

func (s *engine) noteAddress(news whereabouts) {
	if news.tile == news.id.birthplace() {
		delete(s.addresses, news.id)
	} else {
		s.addresses[news.id] = int32(news.tile)
	}
}

// addressOf returns -1 for an ID that no tile can have given.
func (s *engine) addressOf(id ID) int {
	if tile, ok := s.addresses[id]; ok {
		return int(tile)
	} else if id.birthplace() < len(s.owners) {
		return id.birthplace()
	}
	return -1
}
