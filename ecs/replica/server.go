package replica

import (
	"math/rand/v2"

	"github.com/basalt/basalt/ecs"
)

// Server sends some parts of a world. It keeps nothing in the world, and only reads it.
type Server struct {
	*protocol
	senders spares[sender]
	scout   scout // or nil
}

// NewServer returns a server that sends the parts and nothing else. It fails for a type that cannot
// be sent, or an option that does not fit its type.
func NewServer(w *ecs.World, parts ...Part) (*Server, error) {
	pr, err := newProtocol(w, parts)
	if err != nil {
		return nil, err
	}
	s := &Server{protocol: pr}
	for _, part := range pr.entities.parts {
		if scout, ok := part.access.(scout); ok && s.scout == nil && part.value.Size <= 64 {
			s.scout = scout
		}
	}
	return s, nil
}

// Peer is the server's record of one [Client]. It is on the Go heap: when the client leaves, drop it.
//
// One goroutine at a time may use a Peer. Different ones may send at once, while nothing writes
// the world.
type Peer struct {
	// PacketSize is the most bytes in a packet, from 128 to 65,535. 0 means 1,200.
	PacketSize int
	// Budget is the most bytes that one Send emits, from 128. 0 means no limit but that of 256 full packets.
	Budget int
	// Priority weighs the entities when their updates do not all fit. One of weight 4 is sent about
	// four times as often as one of weight 1, and each is sent in the end. A weight under 1/1024 counts
	// as that, and one over 1024 as 1024. If Priority is nil, all weigh 1.
	Priority func(e ecs.Entity) float64

	*protocol
	server  *Server
	session uint32
	tick    uint64 // counts the calls of Send

	view []ecs.Entity // for the next Send
	slots
	resourceRows, entityRows rows
	flights
	transfers
	inView func(ecs.Entity) ecs.Entity // made once, as a closure is allocated
}

// Join returns the peer for a new client, which sees no entity yet.
func (s *Server) Join() *Peer {
	p := &Peer{protocol: s.protocol, server: s, session: rand.Uint32()}
	p.resourceRows.shape, p.entityRows.shape = &s.resources, &s.entities
	p.inView = p.ifInView
	p.resourceRows.grow(1)
	p.records, p.shown = []slotRecord{{phase: held}}, []ecs.Entity{0}
	if len(s.resources.parts) > 0 {
		p.records[resourceSlot] = slotRecord{phase: entering, since: 1, mark: 1, changed: 1, dirty: true}
	}
	return p
}
