package main

import "math/rand/v2"

type plainAgent struct {
	x, y  int
	group int8
	happy bool
}

// runPlain is the model in slices. It returns the share of happy agents.
func runPlain(r Rules, seed uint64, steps int) (happy float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	cells, empty := make([]*plainAgent, r.Side*r.Side), rng.Perm(r.Side*r.Side)
	agents := make([]*plainAgent, r.Agents)
	for i, c := range empty[:r.Agents] {
		agents[i] = &plainAgent{x: c % r.Side, y: c / r.Side, group: int8(1 + i%2)}
		cells[c] = agents[i]
	}
	empty = empty[r.Agents:]
	for range steps {
		rng.Shuffle(len(agents), func(i, j int) { agents[i], agents[j] = agents[j], agents[i] })
		for _, a := range agents {
			same, left, right := -1, max(a.x-r.Radius, 0), min(a.x+r.Radius+1, r.Side)
			for y := max(a.y-r.Radius, 0); y < min(a.y+r.Radius+1, r.Side); y++ {
				for _, other := range cells[y*r.Side:][left:right] {
					if other != nil && other.group == a.group {
						same++
					}
				}
			}
			if same >= r.MinSame {
				a.happy = true
				continue
			}
			i, from := rng.IntN(len(empty)), a.y*r.Side+a.x
			to := empty[i]
			empty[i], cells[from], cells[to], a.x, a.y = from, nil, a, to%r.Side, to/r.Side
		}
	}
	for _, a := range agents {
		if a.happy {
			happy++
		}
	}
	return happy / float64(r.Agents)
}
