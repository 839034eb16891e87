package main

import (
	"math/rand/v2"
	"slices"
)

type plainAnimal struct {
	Animal
	id, x, y int
	dead     bool
}

// runPlain is the model in slices, with a list of sheep for each square.
func runPlain(r Rules, seed uint64, steps int) (sheepLeft, wolvesLeft int) {
	rng, ids := rand.New(rand.NewPCG(seed, 0)), 0
	grass, squares := make([]Grass, r.Side*r.Side), make([][]*plainAnimal, r.Side*r.Side)
	for i := range grass {
		grass[i] = max(0, r.Regrowth-Grass(rng.IntN(2*int(r.Regrowth))))
	}
	enter := func(a *plainAnimal) { squares[a.y*r.Side+a.x] = append(squares[a.y*r.Side+a.x], a) }
	leave := func(a *plainAnimal) {
		list := &squares[a.y*r.Side+a.x]
		(*list)[slices.Index(*list, a)] = (*list)[len(*list)-1]
		*list = (*list)[:len(*list)-1]
	}
	var herds [2][]*plainAnimal
	add := func(kind int, a plainAnimal) {
		ids++
		a.id = ids
		if herds[kind] = append(herds[kind], &a); kind == 0 {
			enter(&a)
		}
	}
	for kind, a := range [...]Animal{{0, 5, r.SheepFertility}, {0, 13, r.WolfFertility}} {
		for range [...]int{r.Sheep, r.Wolves}[kind] {
			a.Energy = float64(1 + rng.IntN(2*int(a.Gain)))
			add(kind, plainAnimal{Animal: a, x: rng.IntN(r.Side), y: rng.IntN(r.Side)})
		}
	}
	walk := func(a *plainAnimal) {
		for {
			k := rng.IntN(8)
			k += k / 4 // past the centre
			if x, y := a.x+k%3-1, a.y+k/3-1; uint(x) < uint(r.Side) && uint(y) < uint(r.Side) {
				a.x, a.y, a.Energy = x, y, a.Energy-1
				return
			}
		}
	}
	for range steps {
		for kind, herd := range &herds {
			rng.Shuffle(len(herd), func(i, j int) { herd[i], herd[j] = herd[j], herd[i] })
			for _, a := range herd {
				if kind == 0 {
					leave(a)
					walk(a)
					if g := &grass[a.y*r.Side+a.x]; *g == 0 {
						*g, a.Energy = r.Regrowth, a.Energy+a.Gain
					}
					if a.dead = a.Energy < 1; !a.dead {
						enter(a)
					}
				} else {
					walk(a)
					if prey := squares[a.y*r.Side+a.x]; len(prey) > 0 {
						prey[len(prey)-1].dead, a.Energy = true, a.Energy+a.Gain
						squares[a.y*r.Side+a.x] = prey[:len(prey)-1]
					}
					a.dead = a.Energy < 0
				}
				if !a.dead && rng.Float64() < a.Fertility {
					a.Energy /= 2
					add(kind, *a)
				}
			}
		}
		for kind := range herds {
			herds[kind] = slices.DeleteFunc(herds[kind], func(a *plainAnimal) bool { return a.dead })
		}
		for i, g := range grass {
			grass[i] = max(0, g-1)
		}
	}
	return len(herds[0]), len(herds[1])
}
