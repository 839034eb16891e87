//go:build !purego

package isa

// whyNot is empty if the assembly for s can run. Go itself needs NEON on arm64.
func whyNot(s Set) string {
	if s != NEON {
		return "this program was built for arm64"
	}
	return ""
}
