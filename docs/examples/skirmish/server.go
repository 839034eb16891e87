package main

import (
	"errors"
	"iter"
	"net"
	"net/netip"
	"sync"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/replica"
	"github.com/basalt/basalt/ecs/spatial"
)

const (
	viewReach  = 200 // from the middle of a view to its sides
	viewSpeed  = 0.5 // in a step
	lateJoinAt = 50  // the step at which the last of several clients joins
)

// server is the system that sends each player the part of the map around its camera.
type server struct {
	*game
	clients int
	loss    float64

	replica  *replica.Server
	socket   *socket
	missiles *spatial.Grid[Position]
	players  []*player
	ended    chan struct{}

	mu    sync.Mutex // for the peers
	peers map[netip.AddrPort]*replica.Peer
}

type player struct {
	peer   *replica.Peer
	camera Position
	emit   func(packet []byte)
	client *client // which the server looks into only to check it at the end
}

func (s *server) Init(w *ecs.World) (err error) {
	if s.replica, err = replica.NewServer(w, parts...); err != nil {
		return err
	}
	if s.missiles, err = spatial.New(s.shots, s.position, spatial.Config[Position]{Max: Position{s.side, s.side}, CellSize: 64}); err != nil {
		return err
	}
	if s.socket, err = listen(s.loss, s.seed); err != nil {
		return errors.Join(err, s.missiles.Close())
	}
	s.peers, s.ended = map[netip.AddrPort]*replica.Peer{}, make(chan struct{})
	go s.readAcks()
	return nil
}

func (s *server) readAcks() {
	defer close(s.ended)
	packet := make([]byte, 1500)
	for {
		n, from, err := s.socket.ReadFromUDPAddrPort(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		s.mu.Lock()
		if peer := s.peers[plain(from)]; peer != nil && err == nil {
			_ = peer.Receive(packet[:n]) // a bad packet changes nothing
		}
		s.mu.Unlock()
	}
}

// join starts a client. The first sixteen cameras are spread evenly over the map.
func (s *server) join() error {
	i := len(s.players)
	c, err := connect(s.socket.address(), s.loss, s.seed+uint64(i)+1)
	if err != nil {
		return err
	}
	place := func(n int) float32 { return float32(400+900*(n%4)+30*(i/16%8)) * s.side / 4096 }
	to := c.socket.address()
	p := &player{s.replica.Join(), Position{place(i), place(i / 4)}, func(packet []byte) { s.socket.send(packet, to) }, c}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.players, s.peers[to] = append(s.players, p), p.peer
	return nil
}

func (s *server) Update(step ecs.Step) {
	present := s.clients
	if step.Number < lateJoinAt {
		present = max(1, present-1)
	}
	err := s.missiles.Rebuild()
	for err == nil && len(s.players) < present {
		err = s.join()
	}
	for _, p := range s.players {
		if p.camera.X += viewSpeed; p.camera.X > s.side {
			p.camera.X = 0
		}
	}
	step.Fail(errors.Join(err, s.send()))
}

func (p *player) corners() (lo, hi Position) {
	return Position{p.camera.X - viewReach, p.camera.Y - viewReach}, Position{p.camera.X + viewReach, p.camera.Y + viewReach}
}

func (s *server) send() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.players {
		lo, hi := p.corners()
		replica.SeeBox(p.peer, s.grid, lo, hi)
		replica.SeeBox(p.peer, s.missiles, lo, hi)
		err = errors.Join(err, p.peer.Send(p.emit))
	}
	return err
}

// view yields what send shows a player.
func (s *server) view(p *player) iter.Seq[ecs.Entity] {
	return func(yield func(ecs.Entity) bool) {
		for _, grid := range []*spatial.Grid[Position]{s.grid, s.missiles} {
			for i := range grid.InBox(p.corners()) {
				if e := grid.Entities()[i]; s.Alive(e) && !yield(e) {
					return
				}
			}
		}
	}
}

func (s *server) Teardown(*ecs.World) {
	for _, p := range s.players {
		p.client.leave()
	}
	s.socket.Close()
	<-s.ended
	s.missiles.Close()
}
