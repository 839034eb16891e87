package columns

// Each cell takes a share of its differences from its neighbours. So an even field stays exactly
// even, and what one cell gains another loses, to within rounding.

type float interface{ float32 | float64 }

func flowInto[F float](here []F, i, lanes int, south, north F) (own, flow F) {
	own = here[i+lanes]
	return own, (here[i] - own) + (here[i+2*lanes] - own) + ((south - own) + (north - own))
}

//simd:kernel Diffuse2D32
func diffuse2D32(next, here, south, north []float32, lanes int, rate, keep float32) {
	for i := range next {
		own, flow := flowInto(here, i, lanes, south[i], north[i])
		next[i] = flushed((own+flow*rate)*keep, tiny32)
	}
}

//simd:kernel Diffuse3D32
func diffuse3D32(next, here, south, north, below, above []float32, lanes int, rate, keep float32) {
	for i := range next {
		own, flow := flowInto(here, i, lanes, south[i], north[i])
		next[i] = flushed((own+(flow+((below[i]-own)+(above[i]-own)))*rate)*keep, tiny32)
	}
}

//simd:kernel Diffuse2D64
func diffuse2D64(next, here, south, north []float64, lanes int, rate, keep float64) {
	for i := range next {
		own, flow := flowInto(here, i, lanes, south[i], north[i])
		next[i] = flushed((own+flow*rate)*keep, tiny64)
	}
}

//simd:kernel Diffuse3D64
func diffuse3D64(next, here, south, north, below, above []float64, lanes int, rate, keep float64) {
	for i := range next {
		own, flow := flowInto(here, i, lanes, south[i], north[i])
		next[i] = flushed((own+(flow+((below[i]-own)+(above[i]-own)))*rate)*keep, tiny64)
	}
}

// Smaller values would soon be subnormal, on which many CPUs are a hundred times slower.
const tiny32, tiny64 = 0x1p-100, 0x1p-960

func flushed[F float](x, tiny F) F {
	if x < tiny && x > -tiny {
		return 0
	}
	return x
}
