package ecs_test

import (
	"slices"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type (
	modelCrowd struct{}
	modelSeats struct{}
	modelHeat  int32
)

const crowdLattice, seatLattice = 0, 1

var modelSpaces = [...]ecs.Space{crowdLattice: {X: 3, Y: 2, Z: 4, Periodic: true}, seatLattice: {X: 9, Y: 8}}

// modelPlace is an entity's cell in one lattice.
type modelPlace struct{ cell, arrival int } // arrival is 0 for none

func (r *modelRig) addSpaces() {
	r.lattices = [...]ecs.Lattice{
		ecs.LatticeOf[modelCrowd](r.World, modelSpaces[crowdLattice], ecs.ManyToACell()),
		ecs.LatticeOf[modelSeats](r.World, modelSpaces[seatLattice]),
	}
	r.heatField = ecs.FieldOf[modelHeat](r.World, modelSpaces[crowdLattice])
}

// occupants returns the entities in each cell of a lattice, the last to come first.
func (s modelState) occupants(lattice int) [][]ecs.Entity {
	cells := make([][]ecs.Entity, modelSpaces[lattice].Len())
	for e, m := range s.live {
		if p := m.places[lattice]; p.arrival != 0 {
			cells[p.cell] = append(cells[p.cell], e)
		}
	}
	for _, list := range cells {
		slices.SortFunc(list, func(a, b ecs.Entity) int {
			return s.live[b].places[lattice].arrival - s.live[a].places[lattice].arrival
		})
	}
	return cells
}

func (r *modelRun) changeCells() {
	id, e, dice := r.choose(2), r.entity(), simd.NewDice(uint64(r.choose(256)), 0)
	lattice, space, cells, m := r.lattices[id], modelSpaces[id], r.occupants(id), r.live[e]
	to := ecs.Cell{X: r.choose(11) - 1, Y: r.choose(9), Z: r.choose(5) * (1 - id)}
	switch r.choose(5) {
	case 0:
		if r.expect(lattice.Remove(e) == (m != nil && m.places[id].arrival != 0), "Remove", e); m != nil {
			m.places[id] = modelPlace{}
		}
		return
	case 1:
		to = lattice.RandomEmpty(dice, 0)
		full := !slices.ContainsFunc(cells, func(list []ecs.Entity) bool { return list == nil })
		r.expect(full == (to == ecs.Nowhere()) && (full || cells[space.Index(to)] == nil), "the empty cell", 0)
	}
	cell := space.Index(to)
	fits := m != nil && cell >= 0 && (id == crowdLattice || cells[cell] == nil || cells[cell][0] == e)
	if r.expect(lattice.Place(e, to) == fits, "Place", e); fits && !slices.Contains(cells[cell], e) {
		r.arrivals++
		m.places[id] = modelPlace{cell, r.arrivals}
	}
}

func (r *modelRun) changeField() {
	if cell, amount := r.choose(len(r.heat)), modelHeat(r.choose(9)); amount > 0 {
		*r.heatField.Get(modelSpaces[crowdLattice].Cell(cell)) += amount
		r.heat[cell] += amount
		return
	}
	r.expect(r.heatField.Stencil(func(row ecs.FieldRow[modelHeat]) { copy(row.Next, row.Old(0, 0)[2:]) }) == nil, "Stencil", 0)
	for line := range slices.Chunk(r.heat[:], 3) {
		line[0], line[1], line[2] = line[1], line[2], line[0]
	}
}

// shuffledPass despawns the second match while it is at the first.
func (r *modelRun) shuffledPass() {
	f, dice := r.filter(), simd.NewDice(uint64(r.choose(256)), 0)
	q := r.query(f)
	order := slices.Collect(q.Shuffled(dice))
	r.expect(slices.Equal(slices.Sorted(slices.Values(order)), slices.Sorted(slices.Values(r.matching(f)))), "the shuffled matches", 0)
	if r.expect(len(order) == 0 || slices.Contains(order, q.Pick(dice, 0)), "Pick", 0); len(order) < 2 {
		return
	}
	var met []ecs.Entity
	for e := range q.Shuffled(dice) {
		if met = append(met, e); len(met) == 1 {
			r.despawn(order[1])
			r.Despawn(order[1])
		}
	}
	rest := slices.DeleteFunc(order[1:], func(e ecs.Entity) bool { return r.live[e] == nil || !r.matches(e, f) })
	r.expect(slices.Equal(met[1:], rest), "the matches that were left", 0)
}

// vacateSeats frees the cells that an import of some entities needs, and returns what they had.
func (r *modelRun) vacateSeats(entities []ecs.Entity) map[ecs.Entity][2]modelPlace {
	places := map[ecs.Entity][2]modelPlace{}
	for _, e := range entities {
		places[e], r.live[e].places[seatLattice] = r.live[e].places, modelPlace{}
		r.lattices[seatLattice].Remove(e)
	}
	return places
}

// placeImports puts copies in front of all that are there, in their originals' order.
func (r *modelRun) placeImports(renamed map[ecs.Entity]ecs.Entity, places map[ecs.Entity][2]modelPlace) {
	var arrivals []int
	for _, own := range places {
		arrivals = append(arrivals, own[0].arrival, own[1].arrival)
	}
	slices.Sort(arrivals)
	for e, own := range places {
		for id, p := range own {
			if rank, _ := slices.BinarySearch(arrivals, p.arrival); p.arrival != 0 {
				r.live[renamed[e]].places[id] = modelPlace{p.cell, r.arrivals + 1 + rank}
			}
		}
	}
	r.arrivals += len(arrivals)
}

func (r *modelRun) checkSpaces() {
	for id, lattice := range r.lattices {
		count := 0
		for i, want := range r.occupants(id) {
			cell := modelSpaces[id].Cell(i)
			count += len(want)
			r.expect(slices.Equal(want, slices.Collect(lattice.In(cell))) && (want == nil || lattice.Cell(want[0]) == cell), "a cell", 0)
		}
		r.expect(count == lattice.Len(), "the number on a lattice", 0)
	}
	r.expect(slices.Equal(r.heat[:], r.heatField.Read()), "the field", 0)
}
