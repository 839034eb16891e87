// Package inline is compiled by TestHotPathsInline. Each comment lists patterns
// for the ends of the names of the calls that must be inlined on its line: for a
// row loop, the iterator and the loop's body.
package inline

import (
	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

type vector struct{ X, Y float32 }

func single(w *ecs.World, c ecs.Component[vector]) {
	e := w.Spawn(c.With(vector{1, 2})) // inlines \]\.With
	c.Get(e).X++                       // inlines \]\.Get
}

func columns(ch ecs.Chunk, c ecs.Component[vector]) {
	_ = c.Write(ch) // inlines \]\.Write
	_ = c.Read(ch)  // inlines \]\.Read
}

func rows1(q *ecs.Query, c ecs.Component[vector]) {
	for _, row := range ecs.Rows1(q, c) { // inlines Rows1.*func1 -range1
		row.Get().X++ // inlines \]\.Get
	}
}

func rows2(q *ecs.Query, c ecs.Component[vector]) {
	for _, row := range ecs.Rows2(q, c, c) { // inlines Rows2.*func1 -range1
		a, b := row.Get() // inlines \]\.Get
		a.X += b.Y
	}
}

func rows3(q *ecs.Query, c ecs.Component[vector]) {
	for _, row := range ecs.Rows3(q, c, c, c) { // inlines Rows3.*func1 -range1
		a, b, c := row.Get() // inlines \]\.Get
		a.X += b.Y * c.Y
	}
}

func rows4(q *ecs.Query, c ecs.Component[vector]) {
	for _, row := range ecs.Rows4(q, c, c, c, c) { // inlines Rows4.*func1 -range1
		a, b, c, d := row.Get() // inlines \]\.Get
		a.X += b.Y * c.Y * d.Y
	}
}

func dice(d simd.Dice, id uint64) (uint64, float32) {
	word := d.Uint64(id)       // inlines Dice.Uint64
	return word, d.Float32(id) // inlines Dice.Float32
}

func links(r ecs.Relation[vector], e ecs.Entity) {
	for _, data := range r.From(e) { // inlines walk.*func1 -range1 BeginWalk EndWalk Sides List TargetData
		data.X++
	}
}
