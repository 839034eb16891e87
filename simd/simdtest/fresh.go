// Package simdtest tests and times the kernels that simdgen writes.
package simdtest

import (
	"go/build"
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/basalt/basalt/internal/simdgen/fingerprint"
)

// Fresh fails if the source of a kernel, or of anything that it inlines, has changed
// since simdgen ran. The generated test calls it; your own code has no need to.
func Fresh(t testing.TB, fingerprints map[string]string) {
	t.Helper()
	names := map[string][]string{}
	for _, key := range slices.Sorted(maps.Keys(fingerprints)) {
		path, name := fingerprint.Split(key)
		names[path] = append(names[path], name)
	}
	for _, path := range slices.Sorted(maps.Keys(names)) {
		found, err := fingerprintsIn(path, names[path])
		if err != nil {
			t.Skipf("cannot read the source of the kernels: %v", err)
		}
		for _, name := range names[path] {
			if key := fingerprint.Key(path, name); found[name] != fingerprints[key] {
				t.Errorf("%s has changed since the kernels were generated; run go generate", key)
			}
		}
	}
}

func fingerprintsIn(path string, names []string) (map[string]string, error) {
	here, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	pkg, err := build.Import(path, here, 0)
	if err != nil {
		return nil, err
	}
	return fingerprint.Of(pkg.Dir, names)
}
