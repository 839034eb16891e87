//go:build race

package osmem

// residentBytes cannot tell regions from the rest of the Go heap, so takes them
// all to be in RAM.
func residentBytes() int64 { return ample }
