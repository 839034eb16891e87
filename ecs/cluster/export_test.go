package cluster

import "github.com/basalt/basalt/internal/ranks"

// RunOnSimulated is Run in each of some simulated processes.
func RunOnSimulated(processes int, main func(p Process) error) []error {
	return ranks.Simulate(processes, func(g *ranks.Group) error { return main(Process{g}) })
}

// Shuffle deals the tiles out afresh by made-up costs, where times would do so only now and then.
func (sim *Simulation[P]) Shuffle(cost func(tile int) uint64) error {
	return sim.engine.balance(ranks.Step, func(t *tile) uint64 { return cost(t.number) })
}
