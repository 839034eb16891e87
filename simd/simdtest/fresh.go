// Package simdtest tests and times the kernels that simdgen writes.
package simdtest

import (
	"go/build"
	"go/parser"
	"go/token"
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
	found := map[string]map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(fingerprints)) {
		path, name := fingerprint.Split(key)
		if found[path] == nil {
			var err error
			if found[path], err = fingerprintsIn(path, fingerprints); err != nil {
				t.Skipf("cannot read the source of the kernels: %v", err)
			}
		}
		if found[path][name] != fingerprints[key] {
			t.Errorf("%s has changed since the kernels were generated; run go generate", key)
		}
	}
}

// fingerprintsIn computes those of the wanted fingerprints that are in one package.
func fingerprintsIn(path string, wanted map[string]string) (map[string]string, error) {
	here, err := filepath.Abs(".")
	if err != nil {
		return nil, err
	}
	pkg, err := build.Import(path, here, 0)
	if err != nil {
		return nil, err
	}
	fset, found := token.NewFileSet(), map[string]string{}
	for _, name := range slices.Concat(pkg.GoFiles, pkg.CgoFiles) {
		file, err := parser.ParseFile(fset, filepath.Join(pkg.Dir, name), nil, parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		for name, node := range fingerprint.Declarations(file) {
			if wanted[fingerprint.Key(path, name)] != "" {
				if found[name], err = fingerprint.Of(fset, node); err != nil {
					return nil, err
				}
			}
		}
	}
	return found, nil
}
