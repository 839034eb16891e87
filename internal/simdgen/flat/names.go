package flat

import (
	"go/token"
	"go/types"
	"strconv"
)

// Names hands out identifiers for the generated files, none of which hides another.
type Names struct {
	// Imports has the name of each imported package, by path.
	Imports map[string]string

	global, everLocal, local map[string]bool
	tried                    map[string]int
}

// NewNames avoids what the package declares, and takes over that set.
func NewNames(declared map[string]bool) *Names {
	n := &Names{Imports: map[string]string{}, global: declared, everLocal: map[string]bool{}}
	n.StartKernel()
	return n
}

// StartKernel frees the local names.
func (n *Names) StartKernel() { n.local, n.tried = map[string]bool{}, map[string]int{} }

// Local returns a name like hint for use inside the current kernel.
func (n *Names) Local(hint string) string {
	if hint == "" || hint == "_" {
		hint = "t"
	}
	name, tried := n.free(hint, n.tried[hint], n.local)
	n.local[name], n.everLocal[name], n.tried[hint] = true, true, tried
	return name
}

// Global returns a name like hint for a declaration outside functions.
func (n *Names) Global(hint string) string {
	name, _ := n.free(hint, 0, n.everLocal)
	n.global[name] = true
	return name
}

// Import returns the name by which the files know a package.
func (n *Names) Import(path, name string) string {
	if n.Imports[path] == "" {
		n.Imports[path] = n.Global(name)
	}
	return n.Imports[path]
}

func (n *Names) free(hint string, tried int, taken map[string]bool) (string, int) {
	for ; ; tried++ {
		name := hint
		if tried > 0 {
			name += strconv.Itoa(tried)
		}
		if !taken[name] && !n.global[name] && types.Universe.Lookup(name) == nil && !token.IsKeyword(name) {
			return name, tried
		}
	}
}
