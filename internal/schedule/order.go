package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt/basalt/internal/store"
)

// order sorts by priority, and among equals by the order given, except that a
// system's predecessors are pulled ahead of it. missing reports a constraint
// that names no system.
func order(systems []*System) (ordered []*System, missing, cycle error) {
	systems = slices.Clone(systems)
	slices.SortStableFunc(systems, func(a, b *System) int { return cmp.Compare(b.Priority, a.Priority) })
	place := make(map[string]int, len(systems))
	for i, s := range systems {
		place[s.Name] = i
	}
	predecessors := make([][]int, len(systems))
	for i, s := range systems {
		for j, name := range slices.Concat(s.After, s.Before) {
			switch other, known := place[name]; {
			case !known:
				missing = fmt.Errorf("ecs: system %q is ordered against %q, which is not a system of this world", s.Name, name)
			case j < len(s.After):
				predecessors[i] = append(predecessors[i], other)
			default:
				predecessors[other] = append(predecessors[other], i)
			}
		}
	}
	done, entered := make([]bool, len(systems)), make([]bool, len(systems))
	var path []string
	var visit func(i int)
	visit = func(i int) {
		if done[i] || cycle != nil {
			return
		}
		name := strconv.Quote(systems[i].Name)
		if entered[i] {
			cycle = fmt.Errorf("ecs: systems are ordered in a cycle: %s after %s", strings.Join(path[slices.Index(path, name):], " after "), name)
			return
		}
		entered[i] = true
		path = append(path, name)
		slices.Sort(predecessors[i])
		for _, p := range predecessors[i] {
			visit(p)
		}
		path, done[i], ordered = path[:len(path)-1], true, append(ordered, systems[i])
	}
	for i := range systems {
		visit(i)
	}
	return ordered, missing, cycle
}

// stages cuts the order into runs of systems that may all run at once. They
// follow from the declarations alone, so sync points never depend on timing.
func stages(ordered []*System) (all [][]*System) {
	var open company
	for _, s := range ordered {
		if !open.admits(s) {
			all, open = append(all, nil), company{s.Declared, map[string]bool{}, map[string]bool{}, map[*store.Component]bool{}}
		}
		all[len(all)-1] = append(all[len(all)-1], s)
		open.add(s)
	}
	return all
}

// company is what the systems of a stage so far have declared.
type company struct {
	declared        bool
	names, preceded map[string]bool
	writes          map[*store.Component]bool // false if it is only read
}

func (c *company) admits(s *System) bool {
	return c.declared && s.Declared && !c.preceded[s.Name] &&
		!slices.ContainsFunc(s.After, func(name string) bool { return c.names[name] }) &&
		!slices.ContainsFunc(s.Reads, func(data *store.Component) bool { return c.writes[data] }) &&
		!slices.ContainsFunc(s.Writes, func(data *store.Component) bool { _, touched := c.writes[data]; return touched })
}

func (c *company) add(s *System) {
	c.names[s.Name] = true
	for _, name := range s.Before {
		c.preceded[name] = true
	}
	for _, data := range s.Reads {
		c.writes[data] = false
	}
	for _, data := range s.Writes {
		c.writes[data] = true
	}
}
