package simd

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/asm"
	"github.com/basalt/basalt/internal/race"
	"github.com/basalt/basalt/layout"
)

// Each kernel has two halves. The exported one checks the caller's types and
// slices, and views them as lanes. The other offers the lanes to the assembly
// and does in Go what is left: a few rows, or all of them on the Go path.
//
// Write every product that feeds a sum as F(a*b). The conversion forbids the
// fused multiply-add that some targets would use, which rounds differently.

type float = asm.Float

// maxAxes is the most lanes that a value per axis may have.
const maxAxes = 4

func sizeOf[T any]() int {
	var elem T
	return int(unsafe.Sizeof(elem))
}

// lanesIn is the number of lanes of type L in a T.
func lanesIn[L, T any]() int { return sizeOf[T]() / sizeOf[L]() }

// first is where s starts, even if it is empty.
func first[T any](s []T) *T { return unsafe.SliceData(s) }

// in views an input as lanes. The caller has checked that T is made of L and
// nothing else, so the view is aligned, in bounds and free of pointers.
func in[L, T any](s []T) []L {
	p := unsafe.Pointer(unsafe.SliceData(s))
	if race.Enabled {
		race.ReadRange(p, len(s)*sizeOf[T]())
	}
	var elem T
	var lane L
	return unsafe.Slice((*L)(p), len(s)*int(unsafe.Sizeof(elem)/unsafe.Sizeof(lane)))
}

// out is in for an output.
func out[L, T any](s []T) []L {
	if race.Enabled {
		race.WriteRange(unsafe.Pointer(unsafe.SliceData(s)), len(s)*sizeOf[T]())
	}
	return in[L](s)
}

// firstLane is first(in[L](s)), without telling the race detector.
func firstLane[L, T any](s []T) *L { return (*L)(unsafe.Pointer(unsafe.SliceData(s))) }

// announce tells the race detector of an output and an input that are not viewed with out and in.
func announce[D, S any](dst []D, src []S) {
	if race.Enabled {
		out[byte](dst)
		in[byte](src)
	}
}

// axesOf views one element as lanes, on the same terms as in.
func axesOf[F float, T any](elem *T) []F {
	return unsafe.Slice((*F)(unsafe.Pointer(elem)), lanesIn[F, T]())
}

// repeat lays out 1 to 4 axes in dst as the assembly wants them, and returns dst.
func repeat[F float](dst *asm.Axes[F], axes []F) *asm.Axes[F] {
	a, z := axes[0], axes[len(axes)-1]
	switch len(axes) {
	case 3:
		b := axes[1]
		*dst = asm.Axes[F]{a, b, z, a, b, z, a, b, z, a, b, z}
	case 4:
		b, c := axes[1], axes[2]
		*dst = asm.Axes[F]{a, b, c, z, a, b, c, z, a, b, c, z}
	default:
		*dst = asm.Axes[F]{a, z, a, z, a, z, a, z, a, z, a, z}
	}
	return dst
}

// extent is the range of addresses that a slice covers. It is only compared,
// and is made afresh after any call, since a stack can move.
type extent struct{ start, size uintptr }

func extentOf[T any](s []T) extent {
	var elem T
	return extent{uintptr(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s)) * unsafe.Sizeof(elem)}
}

func (a extent) overlaps(b extent) bool { return a.start-b.start < b.size || b.start-a.start < a.size }

// refuse panics with a message about a misused kernel.
func refuse(kernel, format string, args ...any) {
	panic(fmt.Sprintf("simd.%s: %s", kernel, fmt.Sprintf(format, args...)))
}

// describe says what a type's lanes are, or why it has none.
func describe(t *layout.Type) string {
	lane, err := t.Lane()
	if err != nil {
		return err.Error()
	}
	laneSize := 4
	if lane == layout.Float64 {
		laneSize = 8
	}
	return fmt.Sprintf("%v is %d x %v", t.Go, t.Size/laneSize, lane)
}

func refuseType(kernel, needs string, t *layout.Type) {
	refuse(kernel, "needs %s, but %s", needs, describe(t))
}

// narrow reports whether T, whose lanes are of the given kind, is made of
// float32 and not of float64. It refuses any other T.
func narrow[T any](kernel string, lane layout.Lane) bool {
	if lane-layout.Float32 > layout.Float64-layout.Float32 {
		refuseNotFloat[T](kernel)
	}
	return lane == layout.Float32
}

//go:noinline
func refuseNotFloat[T any](kernel string) {
	refuseType(kernel, "float32 or float64 lanes", layout.Of[T]())
}

// narrowAxes is narrow for a T that must have from least to most lanes.
func narrowAxes[T any](kernel string, least, most int) bool {
	isNarrow, lanes := narrow[T](kernel, layout.LaneOf[T]()), lanesIn[float64, T]()
	if isNarrow {
		lanes = lanesIn[float32, T]()
	}
	if lanes < least || lanes > most {
		needs := fmt.Sprintf("%d to %d lanes", least, most)
		if most == 1 {
			needs = "one lane"
		}
		refuseType(kernel, needs, layout.Of[T]())
	}
	return isNarrow
}

// paired checks an output against an input of the same shape, and returns their kind of lane.
func paired[D, S any](kernel string, dst []D, src []S) layout.Lane {
	lane := layout.LaneOf[D]()
	if lane != layout.LaneOf[S]() || sizeOf[D]() != sizeOf[S]() {
		refuse(kernel, "needs the same lanes in every slice, but %s and %s", describe(layout.Of[D]()), describe(layout.Of[S]()))
	}
	sameLength(kernel, len(dst), len(src))
	if d, s := extentOf(dst), extentOf(src); d.start != s.start && d.overlaps(s) {
		refuse(kernel, "an output overlaps part of an input; they must be apart or exactly the same")
	}
	return lane
}

// apart refuses two slices that share any memory.
func apart[A, B any](kernel, names string, a []A, b []B) {
	if len(a) > 0 && extentOf(a).overlaps(extentOf(b)) {
		refuse(kernel, "%s overlap", names)
	}
}

func sameLength(kernel string, a, b int) {
	if a != b {
		refuseLengths(kernel, a, b)
	}
}

//go:noinline
func refuseLengths(kernel string, a, b int) {
	refuse(kernel, "the slices differ in length: %d and %d", a, b)
}

// bytesOfBools views bools, which are each a byte of 0 or 1.
func bytesOfBools(flags []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(flags))), len(flags))
}
