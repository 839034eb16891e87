package inspect

//go:generate go run github.com/basalt/basalt/simd/simdgen

// A dot is a pixel's number above 8 bits of shade. It is 0 for an entity that is out of view.

// Shades: none, that of an entity without the number, and the scale.
const noShade, plainShade, firstShade, lastShade = 0, 1, 2, 255

// lens takes a point to a pixel. Y goes up.
type lens struct {
	Left, Top, ScaleX, ScaleY float64
	Width, Height             float32
}

func (l lens) dot(x, y float64) uint32 {
	column, row := float32((x-l.Left)*l.ScaleX), float32((l.Top-y)*l.ScaleY)
	if column >= 0 && column < l.Width && row >= 0 && row < l.Height {
		return uint32(int32(row)*int32(l.Width)+int32(column))<<8 | plainShade
	}
	return 0
}

type (
	pair32 struct{ X, Y float32 }
	pair64 struct{ X, Y float64 }
)

//simd:kernel placePairs32
func placeEachPair32(dots []uint32, points []pair32, l lens) {
	for i, p := range points {
		dots[i] = l.dot(float64(p.X), float64(p.Y))
	}
}

//simd:kernel placePairs64
func placeEachPair64(dots []uint32, points []pair64, l lens) {
	for i, p := range points {
		dots[i] = l.dot(p.X, p.Y)
	}
}

//simd:kernel placeApart
func placeEachApart(dots []uint32, xs, ys []float64, l lens) {
	for i, x := range xs {
		dots[i] = l.dot(x, ys[i])
	}
}

// ramp takes a number to a shade.
type ramp struct{ Least, Scale float64 }

func (r ramp) shade(v float64) uint32 {
	if x := float32((v - r.Least) * r.Scale); x == x {
		return firstShade + uint32(int32(min(max(x+0.5, 0), lastShade-firstShade)))
	}
	return plainShade
}

//simd:kernel shadeDots
func shadeEachDot(dots []uint32, values []float64, r ramp) {
	for i, v := range values {
		if dots[i] != 0 {
			dots[i] = dots[i]&^0xff | r.shade(v)
		}
	}
}
