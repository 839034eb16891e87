package main

import (
	"math/rand/v2"
	"net"
	"net/netip"

	"github.com/basalt/basalt/ecs/replica"
)

// parts is all that may be sent. Goals, cooldowns and targets stay on the server.
var parts = []replica.Part{
	replica.Component[Position](replica.Precision(positionStep)),
	replica.Component[Velocity](replica.Precision(velocityStep)),
	replica.Component[Health](replica.Precision(1)),
	replica.Component[Kind](),
	replica.Component[Faction](),
	replica.Component[Name](),
	replica.Relation[Owns](),
}

const positionStep, velocityStep = 1.0 / 8, 1.0 / 4

// socket is a UDP port on loopback that loses a share of what it sends.
type socket struct {
	*net.UDPConn
	loss float64
	luck *rand.Rand
	sent int // bytes, lost ones too
}

func listen(loss float64, seed uint64) (*socket, error) {
	conn, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	return &socket{UDPConn: conn, loss: loss, luck: rand.New(rand.NewPCG(seed, 0))}, err
}

func (s *socket) address() netip.AddrPort { return plain(s.LocalAddr().(*net.UDPAddr).AddrPort()) }

func plain(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }

func (s *socket) send(packet []byte, to netip.AddrPort) {
	if s.sent += len(packet); s.luck.Float64() >= s.loss {
		_, _ = s.WriteToUDPAddrPort(packet, to) // a packet that fails is one more that is lost
	}
}
