package digest

import "slices"

// settle finds the whole digest of each node that root reaches, those furthest away
// first. It is Tarjan's search for strongly connected components.
func (g *graph) settle(root int) {
	type frame struct {
		id, next int
		low      int // the lowest place on the stack that it leads to
	}
	var path []frame
	var stack []int
	enter := func(id int) {
		stack = append(stack, id)
		g.nodes[id].number = len(stack)
		path = append(path, frame{id, g.nodes[id].first, len(stack)})
	}
	for enter(root); len(path) > 0; {
		f := &path[len(path)-1]
		if f.next < g.nodes[f.id].end {
			id := g.links[f.next].to
			f.next++
			if to := &g.nodes[id]; !to.settled && to.number == 0 {
				enter(id)
			} else if !to.settled {
				f.low = min(f.low, to.number)
			}
			continue
		}
		path = path[:len(path)-1]
		n := &g.nodes[f.id]
		if f.low < n.number {
			path[len(path)-1].low = min(path[len(path)-1].low, f.low)
			continue
		}
		if members := stack[n.number-1:]; len(members) > 1 {
			g.settleCycle(members)
		} else {
			n.whole, n.settled = g.unfold(f.id), true
		}
		stack = stack[:n.number-1]
	}
}

// refinements bounds how far a node's surroundings are taken into its colour.
const refinements = 16

// settleCycle gives digests to nodes that all lead to each other. They must not depend
// on which of them was reached first, so the order comes from their contents.
//
// Each node starts with its own form as its colour, and takes in its neighbours'
// until some colour is unique. A search from the least such node numbers them all,
// which fixes every link. If none is unique, the colours alone must serve.
func (g *graph) settleCycle(members []int) {
	colours, offset := make([]uint64, len(members)), g.nodes[members[0]].number
	inner := make([][]int, len(members)) // links among them, by place in members
	for i, id := range members {
		colours[i] = g.unfold(id).hash()
		for _, l := range g.linksOf(id) {
			if to := &g.nodes[l.to]; !to.settled {
				inner[i] = append(inner[i], to.number-offset)
			}
		}
	}
	refine := func() {
		old := slices.Clone(colours)
		for i, list := range inner {
			for _, j := range list {
				colours[i] = mix(colours[i], old[j])
			}
		}
	}
	start := leastUnique(colours)
	for round := 0; start < 0 && round < refinements; round++ {
		refine()
		start = leastUnique(colours)
	}
	if start >= 0 {
		numbered := make([]bool, len(members))
		numbered[start] = true
		for order, k := []int{start}, 0; k < len(order); k++ {
			i := order[k]
			colours[i] = mix(colours[i], uint64(k))
			for _, j := range inner[i] {
				if !numbered[j] {
					numbered[j], order = true, append(order, j)
				}
			}
		}
		refine()
	}
	var sum uint64
	for _, colour := range colours {
		sum += colour
	}
	for i, id := range members {
		g.nodes[id].whole, g.nodes[id].settled = g.word(mix(sum, colours[i])), true
	}
}

func mix(x, y uint64) uint64 { return scramble(scramble(x+1) + y) }

// leastUnique returns the place of the least colour that occurs once, or -1.
func leastUnique(colours []uint64) int {
	counts, best := make(map[uint64]int, len(colours)), -1
	for _, colour := range colours {
		counts[colour]++
	}
	for i, colour := range colours {
		if counts[colour] == 1 && (best < 0 || colour < colours[best]) {
			best = i
		}
	}
	return best
}
