package inspect

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

var knownLeaves sync.Map

// leavesOf returns none for a type with pointers, or one that is too large to show.
func leavesOf(l *layout.Type) []leaves.Leaf {
	if known, ok := knownLeaves.Load(l); ok {
		return known.([]leaves.Leaf)
	}
	var all []leaves.Leaf
	if l.Size <= maxShown && l.CheckPointerFree() == nil {
		if t, err := leaves.Of(l); err == nil {
			all = t.Leaves
		}
	}
	knownLeaves.Store(l, all)
	return all
}

// offered returns the first numbers of a type, which the page's menus list.
func offered(l *layout.Type) (numbers []leaves.Leaf) {
	for _, leaf := range leavesOf(l) {
		if leaf.Kind < leaves.Entity {
			if numbers = append(numbers, leaf); len(numbers) == 16 {
				break
			}
		}
	}
	return numbers
}

// The memory of a value in a world is aligned.

func bitsIn(value []byte, l *leaves.Leaf) uint64    { return l.Load(unsafe.Pointer(&value[0])) }
func numberIn(value []byte, l *leaves.Leaf) float64 { return l.Number(bitsIn(value, l)) }

// contentIn returns nothing for a stale Text or List, which the value's JSON then reports.
func contentIn(w *ecs.World, value []byte, l *leaves.Leaf) []byte {
	defer func() { _ = recover() }()
	return l.Content(w, unsafe.Pointer(&value[0]))
}

func columnOf[T any](column []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(column))), len(column)/int(unsafe.Sizeof(*new(T))))
}

// number is something that an entity may have a number for: a field of a component, or else its switch.
type number struct {
	component
	leaf   *leaves.Leaf
	stride int
}

const switchSuffix = ":on"

func (t *types) number(name string) (n number, err error) {
	if label, ok := strings.CutSuffix(name, switchSuffix); ok {
		n.component, err = t.component(label)
		return n, err
	}
	c, path, err := t.field(name)
	if err != nil {
		return n, err
	}
	all := leavesOf(c.Layout())
	i := slices.IndexFunc(all, func(l leaves.Leaf) bool { return l.Path == path && l.Fixed() })
	if i < 0 {
		return n, fmt.Errorf("%s is not a number", name)
	}
	if n = (number{c, &all[i], c.Layout().Size}); c.Shared() {
		n.stride = 0
	}
	return n, nil
}

func (n *number) of(e ecs.Entity) (v float64, ok bool) {
	if n.leaf == nil && n.Enabled(e) {
		return 1, true
	} else if n.leaf == nil {
		return 0, n.Has(e)
	} else if value := n.Bytes(e); value != nil {
		return numberIn(value, n.leaf), true
	}
	return 0, false
}

// read fills dst for a chunk's rows, and reports whether they have the number.
func (n *number) read(dst []float64, c ecs.Chunk) bool {
	if !n.Has(c.Entities()[0]) {
		return false
	}
	switch column, l := n.Read(c), n.leaf; {
	case l == nil:
		for i, e := range c.Entities() {
			dst[i], _ = n.of(e)
		}
	case l.Kind == leaves.Float && l.Size == 8 && n.stride%8 == 0:
		readFloats(dst, columnOf[float64](column[l.Offset:]), n.stride/8)
	case l.Kind == leaves.Float && l.Size == 4:
		readFloats(dst, columnOf[float32](column[l.Offset:]), n.stride/4)
	default:
		for i := range dst {
			dst[i] = numberIn(column[i*n.stride:], l)
		}
	}
	return true
}

func readFloats[F float32 | float64](dst []float64, lanes []F, stride int) {
	for i := range dst {
		dst[i] = float64(lanes[i*stride])
	}
}
