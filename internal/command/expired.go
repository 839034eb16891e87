package command

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/store"
)

// reportExpired panics if a stored value holds a provisional handle that Resolve no longer
// knows. It sets each to 0 first, so that it is reported once.
func (q *Queue) reportExpired() {
	w := q.Main.World
	var culprit *store.Component
	search := func(c *store.Component, p unsafe.Pointer, n int) {
		for i := 0; i < n && (len(c.Entities) > 0 || c.HasBuffers); i++ {
			c.EachHandle(c.At(p, i), func(e *entity.Handle) {
				if *e >= entity.Provisional && uint64(*e&^entity.Provisional) < q.spawnedBase {
					*e, culprit = 0, c
				}
			})
		}
	}
	for _, c := range w.Components() {
		if c.State != nil {
			p, n := c.State.Values()
			search(c, p, n)
		}
		for t := range w.Live.All {
			for i := 0; c.Kind != store.Shared && len(c.Columns) > 0 && i < len(t.Chunks); i++ {
				if ch := t.Chunks[i]; c.Data(ch) != nil && c.Kind == store.PerChunk {
					search(c, c.Data(ch), 1)
				} else if c.Data(ch) != nil {
					search(c, c.Data(ch), ch.Len)
				}
			}
		}
	}
	if culprit != nil {
		panic(fmt.Sprintf("ecs: the %v %v holds a handle from Commands.Spawn that was never resolved; "+
			"store it through the same Commands, or replace it with World.Resolve after the sync point", culprit.Kind, culprit.Go))
	}
}
