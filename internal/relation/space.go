package relation

import (
	"errors"
	"fmt"
	"math"
	"unsafe"

	"github.com/basalt/basalt/arena"
	"github.com/basalt/basalt/internal/entity"
)

// capacity returns how many items a list can hold.
func (l *lists) capacity(head uint64, side Side) int {
	switch {
	case head >= inBlock:
		return min(capacities[classOf(head)], MaxDegree)
	case l.dataSize(side) == 0:
		return 1
	}
	return 0
}

// hasRoom reports whether a list has a block that is not full.
func (l *lists) hasRoom(e entity.Handle, side Side) bool {
	if !l.covers(e) {
		return false
	}
	head := *l.head(e, side)
	return head >= inBlock && int(head>>32&MaxDegree) < min(capacities[classOf(head)], MaxDegree)
}

// reserve makes room for n items in all in an entity's list.
func (l *lists) reserve(e entity.Handle, side Side, n int) error {
	if !l.covers(e) {
		if err := l.grow(&l.heads, 2*int64(uint32(e))+2); err != nil {
			return err
		}
	}
	if head := l.head(e, side); n > l.capacity(*head, side) {
		return l.move(head, side, n)
	}
	return nil
}

// grow makes a block at least n words long, and an eighth longer if memory allows.
func (l *lists) grow(block *[]uint64, n int64) error {
	const most = min(math.MaxUint32-1, math.MaxInt/8-1)
	if n <= int64(len(*block)) {
		return nil
	}
	if n > most {
		return fmt.Errorf("ecs: a relation's lists take at most %d bytes: %w", int64(8*most), arena.ErrOutOfMemory)
	}
	generous := int64(len(*block))
	if generous += generous / 8; generous < 1<<16 {
		generous = max(128, 2*int64(len(*block)))
	}
	grown, err := l.arena.Grow(bytesOf(*block), 8*int(min(max(n, generous&^1), most)))
	if err != nil {
		grown, err = l.arena.Grow(bytesOf(*block), 8*int(n))
	}
	if err == nil {
		*block = unsafe.Slice((*uint64)(unsafe.Pointer(&grown[0])), len(grown)/8) // arena blocks are aligned
	}
	return err
}

func bytesOf[T ~uint64](words []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), 8*len(words))
}

func classFor(n int) (class int) {
	for capacities[class] < n {
		class++
	}
	return class
}

func (l *lists) freeList(class int, side Side) *uint32 {
	return &l.free[min(l.dataSize(side), 1)][class]
}

// move gives a list a block for n items.
func (l *lists) move(head *uint64, side Side, n int) error {
	if n > MaxDegree {
		return fmt.Errorf("ecs: an entity has at most %d links each way in one relation: %w", MaxDegree, arena.ErrOutOfMemory)
	}
	class := classFor(n)
	free := l.freeList(class, side)
	at := int(*free)
	if at != 0 {
		*free = uint32(l.words[at])
	} else {
		at = max(l.top, 1)
		end := int64(at) + l.blockWords(class, side)
		if err := l.grow(&l.words, end+1); err != nil { // one more, so that no address lies past the end
			return err
		}
		l.top = int(end)
	}
	old := *head
	*head = l.filled(inBlock|uint64(class)<<classShift|uint64(at), side, l, &old)
	l.release(&old, side)
	return nil
}

// filled copies a list of src to an empty block, and returns the block's head.
func (l *lists) filled(head uint64, side Side, src *lists, from *uint64) uint64 {
	items := src.items(from)
	head |= uint64(len(items)) << 32
	copy(l.items(&head), items)
	if bytes := len(items) * l.dataSize(side); bytes > 0 {
		copy(unsafe.Slice((*byte)(l.data(head)), bytes), unsafe.Slice((*byte)(src.data(*from)), bytes))
	}
	if table := l.table(head, side); table != nil {
		l.index(table, items)
	}
	return head
}

// index fills a table, and reports whether no item is there twice.
func (l *lists) index(table []uint32, items []entity.Handle) (distinct bool) {
	clear(table)
	for i, e := range items {
		slot := probe(table, items, e)
		if table[slot] != 0 {
			return false
		}
		table[slot] = uint32(i + 1)
	}
	return true
}

// release empties a list and frees its block.
func (l *lists) release(head *uint64, side Side) {
	if *head >= inBlock {
		free := l.freeList(classOf(*head), side)
		l.words[uint32(*head)], *free = uint64(*free), uint32(*head)
	}
	*head = 0
}

// copyList gives an entity, whose list is empty, a copy of one of src.
func (l *lists) copyList(e entity.Handle, side Side, src *lists, from *uint64) error {
	items := src.items(from)
	if len(items) == 0 {
		return nil
	}
	if err := l.reserve(e, side, len(items)); err != nil {
		return err
	}
	if head := l.head(e, side); *head < inBlock {
		*head = uint64(items[0])
	} else {
		*head = l.filled(*head, side, src, from)
	}
	return nil
}

// compact rebuilds the lists with no space between them, if there is the memory for it.
func (l *lists) compact() {
	heads, words := 0, int64(2)
	for i := range l.heads {
		if n := len(l.items(&l.heads[i])); n > 0 {
			if heads = i | 1 + 1; n > l.capacity(0, Side(i&1)) {
				words += l.blockWords(classFor(n), Side(i&1))
			}
		}
	}
	tight := lists{arena: l.arena, size: l.size}
	if heads > 0 && errors.Join(tight.grow(&tight.heads, int64(heads)), tight.grow(&tight.words, words)) != nil {
		tight.close()
		return
	}
	for i := range heads {
		_ = tight.copyList(entity.Handle(i/2), Side(i&1), l, &l.heads[i]) // it has the room
	}
	l.close()
	*l = tight
}

func (l *lists) close() {
	if len(l.heads)+len(l.words) > 0 {
		l.arena.Free(bytesOf(l.heads))
		l.arena.Free(bytesOf(l.words))
	}
	*l = lists{arena: l.arena, size: l.size}
}
