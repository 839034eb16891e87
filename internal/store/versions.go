package store

import (
	"bytes"
	"fmt"
	"sync"
	"sync/atomic"
)

// In a world that tracks writes, each block of a chunk has a version, which no other contents
// ever get, in any world. A copy takes the version with the bytes, so a block whose version is
// the source's need not be copied. A write drops the version, and the next copy gives a new one.

var lastVersion atomic.Uint64

type tracking struct {
	on bool
	mu sync.Mutex // many goroutines may copy an idle world
}

// TrackWrites must come before the world has a component.
func (w *World) TrackWrites() { w.tracking.on = true }

// tracked reports whether c's values change only where they are stamped. The store writes to the
// others unseen.
func (c *Component) tracked() bool {
	return c.World.tracking.on && c.Kind == PerEntity && c.Size > 0 && c.PointerFree && !c.HasBuffers && !c.Builtin()
}

func (c *Component) copiedWithCallbacks() bool { return c.cloned() || c.destroyed() }

// version returns that of the handles for -1, or of a column. It is 0 if there is none.
func (ch *Chunk) version(column int) uint64 {
	if len(ch.versions) == 0 {
		return 0
	}
	return ch.versions[column+1]
}

// sameBlock reports whether dst is known to have src's handles, for -1, or its column.
func sameBlock(dst, src *Chunk, column int) bool {
	if column >= 0 && dst.Table.columns[column].copiedWithCallbacks() {
		return false
	}
	return src.version(column) != 0 && dst.version(column) == src.version(column)
}

// takeVersions follows a copy from src. Callbacks write unseen, and src's world may lack them.
func (ch *Chunk) takeVersions(src *Chunk) {
	ch.versions = append(ch.versions[:0], src.versions...)
	for i := 1; i < len(ch.versions); i++ {
		if ch.Table.columns[i-1].copiedWithCallbacks() {
			ch.versions[i] = 0
		}
	}
}

// dropVersion follows a write to c in the chunk with an id.
func (c *Component) dropVersion(id int) {
	for i, ch := 0, c.World.chunks[id]; i+1 < len(ch.versions); i++ {
		if ch.Table.columns[i].Component == c {
			ch.versions[i+1] = 0
		}
	}
}

// giveVersions brings the versions up to date.
func (w *World) giveVersions() {
	if !w.tracking.on {
		return
	}
	w.tracking.mu.Lock()
	defer w.tracking.mu.Unlock()
	atomic.AddUint64(&w.ticks, 1) // so that the next row to move drops its chunk's versions
	for _, c := range w.Components() {
		if c.tracked() {
			f := c.Follower.Load()
			f.Lock()
			f.collect()
			f.Unlock()
		}
	}
	for t := range w.Live.All {
		for _, ch := range t.Chunks {
			if len(ch.versions) == 0 {
				ch.versions = append(ch.versions, make([]uint64, 1+len(t.columns))...)
			}
			for i, version := range ch.versions {
				if version == 0 && (i == 0 || t.columns[i-1].tracked() && !t.columns[i-1].copiedWithCallbacks()) {
					ch.versions[i] = lastVersion.Add(1)
				}
			}
		}
	}
}

// eachPair visits the chunks of src's tables with those in their places in w, or nil.
func (cp copier) eachPair(visit func(dst, src *Chunk)) {
	for t := range cp.src.Live.All {
		own := cp.w.tables[t.key]
		for i, ch := range t.Chunks {
			if own != nil && i < len(own.Chunks) {
				visit(own.Chunks[i], ch)
			} else {
				visit(nil, ch)
			}
		}
	}
}

// checkVersions panics if a copy would miss a write.
func (cp copier) checkVersions() {
	cp.w.giveVersions()
	cp.src.giveVersions()
	cp.eachPair(func(dst, src *Chunk) {
		for i := 0; dst != nil && i < len(dst.Table.columns); i++ {
			c := dst.Table.columns[i]
			if sameBlock(dst, src, i) && !bytes.Equal(c.Memory(dst.blocks[i], src.Len), c.Memory(src.blocks[i], src.Len)) {
				panic(fmt.Sprintf("ecs: a %v was written through Read, or through a pointer or slice from before a snapshot or restore, "+
					"which WithIncrementalSnapshots forbids; get it again from Get or Write", c.Go))
			}
		}
	})
}

// fewRecordsChanged reports whether it is quicker to write the records of the chunks whose
// handles differ, and of the free list, than to copy all.
func (cp copier) fewRecordsChanged() bool {
	x := &cp.src.Index
	if !cp.w.tracking.on && !cp.src.tracking.on || x.Retired > 0 {
		return false
	}
	const scattered = 8 // what a free record costs, in records of a copy
	work := scattered * int64(x.FreeList().Left)
	cp.eachPair(func(dst, src *Chunk) {
		if dst == nil || !sameBlock(dst, src, -1) {
			work += int64(src.Len)
		}
	})
	return work < int64(x.Used()/4)
}
