// Package cluster runs one simulation on many processes, with the same result on any number of them.
//
// The space is cut into a fixed set of tiles, and each tile is a world. After each step, entities that have
// left their tile move to the one that they are in, and those near an edge appear next door as ghosts. The
// tiles are dealt out to the processes, and move between them to even out the load.
//
// A program runs in one process by default. Built with -tags mpi, it runs in all that mpirun starts. Each
// of them must make the same calls of [New] and of a [Simulation], in the same order; only Tiles, Steps,
// Restores, Stats and Close involve no other process. If a call fails in one, it returns that error in all.
package cluster

import "github.com/basalt/basalt/internal/ranks"

// Process is one of a job's processes. The zero Process is a job of its own.
type Process struct{ group *ranks.Group }

// Run calls main in each process of the job. If it fails or panics in one, the others get that error from
// their next call of this package, and from Run. If they make none within 10 seconds, the cause is printed
// and they are all stopped.
//
// MPI starts and ends with the outermost Run, and only once in a program's life.
func Run(main func(p Process) error) error {
	return ranks.Run(func(g *ranks.Group) error { return main(Process{g}) })
}

// Rank numbers the process from 0. Let the first do the printing.
func (p Process) Rank() int { return p.join().Rank }

// Count returns the number of processes.
func (p Process) Count() int { return p.join().Size }

func (p Process) join() *ranks.Group {
	if p.group == nil {
		return ranks.Alone()
	}
	return p.group
}
