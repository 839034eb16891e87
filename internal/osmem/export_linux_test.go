package osmem

import (
	"io/fs"
	"testing"
)

// UseFiles makes sys stand in for the machine's /proc and /sys during a test.
func UseFiles(t *testing.T, sys fs.FS) {
	HugePageSize() // is read once, so let that be from the real files
	old := root
	root = sys
	AgeReading()
	t.Cleanup(func() {
		root = old
		AgeReading()
		GroupRoom(0, 0)
	})
}

// AgeReading acts as if readingLife had passed.
func AgeReading() { reading.at = reading.at.Add(-readingLife) }

// ResidentBytes is what a control group would be charged for the regions.
var ResidentBytes = residentBytes
