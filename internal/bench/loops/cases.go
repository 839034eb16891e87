package loops

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
)

// Case is one loop and its data. Repeating either function keeps the data finite and normal.
type Case struct {
	Name           string
	Source, Kernel func()

	// Digest resets the data, calls one of the functions, and hashes the results.
	Digest func(run func()) uint64
}

// data makes the columns of a case, and remembers how they started.
type data struct {
	*rand.Rand
	rows   int
	resets []func()
	prints []func() string
}

func (d *data) below(limit float32) float32 { return limit * d.Float32() }

func column[T any](d *data, value func() T) []T {
	// The Go heap puts an object of over 32 KiB on a page boundary, as the ECS aligns its columns.
	s := make([]T, d.rows, d.rows+64<<10)
	for i := range s {
		s[i] = value()
	}
	first := slices.Clone(s)
	d.resets, d.prints = append(d.resets, func() { copy(s, first) }), append(d.prints, func() string { return fmt.Sprint(s) })
	return s
}

func (d *data) vectors(limit float32) []Vec2 {
	return column(d, func() Vec2 { return Vec2{d.below(limit), d.below(limit)} })
}

func (d *data) floats(limit float32) []float32 {
	return column(d, func() float32 { return d.below(limit) })
}

func (d *data) digest(run func()) uint64 {
	for _, reset := range d.resets {
		reset()
	}
	run()
	h := fnv.New64a()
	for _, text := range d.prints {
		h.Write([]byte(text()))
	}
	return h.Sum64()
}

// Cases returns every loop, on so many rows.
func Cases(rows int) (cases []Case) {
	add := func(name string, setUp func(*data) (source, kernel func())) {
		d := &data{Rand: rand.New(rand.NewPCG(1, 2)), rows: rows}
		source, kernel := setUp(d)
		cases = append(cases, Case{name, source, kernel, d.digest})
	}
	add("seek", func(d *data) (func(), func()) {
		pos, vel, goal := d.vectors(40), d.vectors(1), d.vectors(40)
		// Left alone, every row would come to rest on its goal.
		calls, again := 0, d.resets[0]
		next := func() float32 {
			if calls++; calls%2048 == 0 {
				again()
			}
			return 0.001
		}
		return func() { seek(pos, vel, goal, next()) }, func() { Seek(pos, vel, goal, next()) }
	})
	add("heal", func(d *data) (func(), func()) {
		health, damage := column(d, func() Health { return Health{d.below(100), d.below(100), d.below(100), d.Int32N(8)} }), d.floats(30)
		return func() { heal(health, damage, 0.1) }, func() { Heal(health, damage, 0.1) }
	})
	add("progress", func(d *data) (func(), func()) {
		var ids, key uint32
		illness, exposure, id := column(d, func() Illness { return Illness{} }), d.floats(0.5), column(d, func() uint32 { ids++; return ids - 1 })
		d.resets = append(d.resets, func() { key = 0 })
		return func() { key++; progress(illness, exposure, id, hash(key)) }, func() { key++; Progress(illness, exposure, id, hash(key)) }
	})
	add("spin", func(d *data) (func(), func()) {
		turn := column(d, func() Quat { return Quat{d.below(1), d.below(1), d.below(1), d.below(1)} })
		rate := column(d, func() Vec3 { return Vec3{d.below(1), d.below(1), d.below(1)} })
		return func() { spin(turn, rate, 0.01) }, func() { Spin(turn, rate, 0.01) }
	})
	add("orbit", func(d *data) (func(), func()) {
		pos, vel := column(d, func() Point { return Point{d.Float64(), d.Float64(), 1} }), column(d, func() Point { return Point{X: 1} })
		return func() { orbit(pos, vel, 0.001) }, func() { Orbit(pos, vel, 0.001) }
	})
	add("attract", func(d *data) (func(), func()) {
		force, pos, wells := d.vectors(0), d.vectors(40), make([]Well, 8)
		for i := range wells {
			wells[i] = Well{Vec2{d.below(40), d.below(40)}, d.below(5)}
		}
		return func() { attract(force, pos, wells) }, func() { Attract(force, pos, wells) }
	})
	add("diffuse", func(d *data) (func(), func()) {
		next, heat, width := d.floats(0), d.floats(100), max(1, rows/128)
		return func() { diffuse(next, heat, width, 0.2) }, func() { Diffuse(next, heat, width, 0.2) }
	})
	add("slow", func(d *data) (func(), func()) {
		actual, wanted, terrain, grounds := d.vectors(0), d.vectors(5), column(d, func() uint8 { return uint8(d.IntN(32)) }), make([]Ground, 32)
		for i := range grounds {
			grounds[i] = Ground{d.below(0.5), 1 + d.below(4)}
		}
		return func() { slow(actual, wanted, terrain, grounds) }, func() { Slow(actual, wanted, terrain, grounds) }
	})
	add("live", func(d *data) (func(), func()) {
		creatures := column(d, func() Creature {
			return Creature{Hunger: uint8(d.IntN(256)), Asleep: d.IntN(2) == 0, Energy: d.below(100)}
		})
		return func() { live(creatures, 150) }, func() { Live(creatures, 150) }
	})
	add("census", func(d *data) (func(), func()) {
		pos, inside := d.vectors(40), 0
		d.prints = append(d.prints, func() string { return fmt.Sprint(inside) })
		return func() { inside = census(pos, Vec2{20, 20}, 12) }, func() { inside = Census(pos, Vec2{20, 20}, 12) }
	})
	return cases
}
