// Rollback runs two peers of a small game whose inputs reach each other late. Each
// guesses that the other player keeps doing the same, and when an input proves the
// guess wrong, rolls back and simulates again. Both end in the state of a run that
// knew every input on time.
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"github.com/basalt/basalt/docs/examples/internal/demo"
	"github.com/basalt/basalt/ecs"
)

const (
	steps = 300
	// maxDelay is the most steps that an input is under way.
	maxDelay = 8
)

func main() {
	demo.ParseFlags()
	if err := run(os.Stdout, 1); err != nil {
		log.Fatal(err)
	}
}

// packet is one player's input for one step.
type packet struct {
	to, step, due int
	input         input
}

func run(out io.Writer, seed uint64) (err error) {
	// The referee hears both players at once, so it never guesses.
	var peers [3]*peer
	for i := range peers {
		if peers[i], err = newPeer(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, peers[i].close()) }()
	}
	referee := peers[2]
	defer demo.Inspect(referee.world)()

	rng := rand.New(rand.NewPCG(seed, 0))
	var pressed [2]input
	var network []packet
	for now := range steps + maxDelay {
		for player := 0; player < 2 && now < steps; player++ {
			if rng.IntN(6) == 0 {
				pressed[player] = input{Thrust: rng.IntN(3) - 1, Fire: rng.IntN(2) == 0}
			}
			peers[player].learn(player, now, pressed[player])
			referee.learn(player, now, pressed[player])
			network = append(network, packet{1 - player, now, now + 1 + rng.IntN(maxDelay), pressed[player]})
		}
		for _, p := range network {
			if p.due == now {
				peers[p.to].learn(1-p.to, p.step, p.input)
			}
		}
		for _, p := range peers {
			if err := p.advanceTo(min(now+1, steps)); err != nil {
				return err
			}
		}
	}

	for i, p := range peers[:2] {
		if d := ecs.Diff(p.world, referee.world); d != nil {
			return fmt.Errorf("peer %d is out of step: %v", i, d)
		}
		fmt.Fprintf(out, "peer %d: %d rollbacks, %d entities, checksum %016x\n", i, p.world.Restores(), p.world.Len(), p.world.Checksum())
	}
	_, err = fmt.Fprintln(out, "both agree with a run that never rolled back")
	return err
}
