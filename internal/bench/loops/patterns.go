package loops

// These five each lean on one part of the compiler.

// Well pulls on the points around it.
type Well struct {
	At   Vec2
	Mass float32
}

// attract has an inner loop.
//
//simd:kernel Attract
func attract(force, pos []Vec2, wells []Well) {
	for i, p := range pos {
		var total Vec2
		for _, well := range wells {
			d := well.At.Sub(p)
			squared := d.X*d.X + d.Y*d.Y + 0.01
			total = total.Add(d.Scale(well.Mass / (squared * sqrt(squared))))
		}
		force[i] = total
	}
}

// diffuse is a stencil on a grid with rows of a width.
//
//simd:kernel Diffuse
func diffuse(next, heat []float32, width int, rate float32) {
	for i := width; i < len(heat)-width; i++ {
		next[i] = heat[i] + rate*(heat[i-1]+heat[i+1]+heat[i-width]+heat[i+width]-4*heat[i])
	}
}

// Ground is how a kind of terrain slows what crosses it.
type Ground struct{ Drag, Limit float32 }

// slow looks up a table.
//
//simd:kernel Slow
func slow(actual, wanted []Vec2, terrain []uint8, grounds []Ground) {
	for i, v := range wanted {
		g := grounds[terrain[i]]
		actual[i] = v.Scale(min(1-g.Drag, g.Limit/v.Len()))
	}
}

// Creature has narrow fields and padding.
type Creature struct {
	Hunger uint8
	Asleep bool
	Age    uint16
	Mood   int8
	Energy float32
}

//simd:kernel Live
func live(creatures []Creature, food uint8) {
	for i := range creatures {
		c := &creatures[i]
		c.Age++
		c.Hunger += 7
		if c.Asleep {
			c.Energy += 1.5
		} else {
			c.Energy--
		}
		if c.Hunger > 200 {
			c.Hunger -= food
			c.Mood = max(c.Mood-1, -100)
		}
		c.Asleep = c.Energy < 10 || c.Asleep && c.Energy < 90
	}
}

// census counts.
//
//simd:kernel Census
func census(pos []Vec2, centre Vec2, radius float32) (inside int) {
	for _, p := range pos {
		if d := p.Sub(centre); d.X*d.X+d.Y*d.Y < radius*radius {
			inside++
		}
	}
	return inside
}
