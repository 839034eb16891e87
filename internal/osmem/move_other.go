//go:build !linux || race

package osmem

// Move puts the first n bytes of from at the start of to. Only on Linux can it fail.
func Move(to, from *Region, n int) error {
	copy(to.Bytes, from.Bytes[:n])
	return nil
}
