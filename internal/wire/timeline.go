package wire

import (
	"cmp"
	"math"
	"slices"

	"github.com/basalt/basalt/internal/store"
)

func (o *output) moment(m store.Moment) {
	o.number(m.Step)
	o.number(uint64(uint32(m.Stage)))
}

func (in *input) moment() store.Moment {
	step, stage := in.number(), in.number()
	if stage > math.MaxUint32 {
		corrupt("a stage's number is %d", stage)
	}
	return store.Moment{Step: step, Stage: int32(stage)}
}

func (e *encoder) timeline() {
	e.number(e.world.Steps)
	e.count(len(e.world.Bookmarks))
	for _, b := range slices.SortedFunc(slices.Values(e.world.Bookmarks), func(a, b store.Bookmark) int { return cmp.Compare(a.System, b.System) }) {
		e.sized([]byte(b.System))
		e.moment(b.Next)
	}
}

func (d *decoder) timeline() {
	d.draft.SetSteps(d.number())
	previous := ""
	for range d.count("a number of bookmarks", 0, maxSize) {
		b := store.Bookmark{System: string(d.sized("a name's length")), Next: d.moment()}
		if b.System <= previous {
			corrupt("the bookmarks are out of order")
		}
		d.draft.Bookmarks, previous = append(d.draft.Bookmarks, b), b.System
	}
}
