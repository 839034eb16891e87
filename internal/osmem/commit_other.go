//go:build !windows || race

package osmem

// CommitsLate reports whether a new region is only addresses until [Region.Commit].
const CommitsLate = false

func commit([]byte) error { return nil }
