package columns

// greatestMagnitude returns the greatest of the words without their top bits.
//
//simd:kernel GreatestMagnitude
func greatestMagnitude(words []uint32) (most uint32) {
	for _, word := range words {
		most = max(most, word&^(1<<31))
	}
	return most
}

//simd:kernel AnyNaN64
func anyNaN64(values []float64) (found bool) {
	for _, x := range values {
		found = found || x != x
	}
	return found
}
