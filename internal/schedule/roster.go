package schedule

import (
	"errors"
	"fmt"
	"iter"
	"slices"
)

// Roster is a world's systems, and what they say about each other's order.
type Roster struct {
	// Systems are in the order in which they were added.
	Systems []*System
	byName  map[string]*System
	// naming lists, for a name, the systems that have it in Before and those that have it
	// in After.
	naming [2]map[string][]*System
}

// The directions in which constraints are followed.
const (
	backward = iota
	forward
)

// Find returns the system with a name, or nil.
func (r *Roster) Find(name string) *System { return r.byName[name] }

// Check reports why sys cannot be added.
func (r *Roster) Check(sys *System) error {
	if sys.Name == "" {
		return errors.New("ecs: a system needs a name")
	}
	if r.Find(sys.Name) != nil {
		return fmt.Errorf("ecs: there is already a system named %q", sys.Name)
	}
	if !r.closesCycle(sys) {
		return nil
	}
	_, _, cycle := order(append(slices.Clip(r.Systems), sys))
	return cycle
}

// closesCycle searches from sys in both directions by turns, and stops when either runs
// out. So adding to either end of a long chain is quick.
func (r *Roster) closesCycle(sys *System) bool {
	if slices.Contains(sys.Before, sys.Name) || slices.Contains(sys.After, sys.Name) {
		return true
	}
	open := [2][]*System{{sys}, {sys}}
	found := map[*System]int{} // a bit for each direction
	for way := backward; len(open[way]) > 0; way = 1 - way {
		from := open[way][0]
		open[way] = open[way][1:]
		for next := range r.neighbours(from, way) {
			if found[next]>>way&1 == 0 {
				found[next], open[way] = found[next]|1<<way, append(open[way], next)
			}
			if found[next] == 1<<backward|1<<forward {
				return true
			}
		}
	}
	return false
}

// neighbours yields the systems that must run just before or just after s.
func (r *Roster) neighbours(s *System, way int) iter.Seq[*System] {
	return func(yield func(*System) bool) {
		for _, other := range r.naming[way][s.Name] {
			if !yield(other) {
				return
			}
		}
		for _, name := range [...][]string{backward: s.After, forward: s.Before}[way] {
			if other := r.byName[name]; other != nil && !yield(other) {
				return
			}
		}
	}
}

func (r *Roster) add(sys *System) {
	if r.byName == nil {
		r.byName, r.naming = map[string]*System{}, [2]map[string][]*System{{}, {}}
	}
	r.Systems, r.byName[sys.Name] = append(r.Systems, sys), sys
	for way, names := range [...][]string{backward: sys.Before, forward: sys.After} {
		for _, name := range names {
			r.naming[way][name] = append(r.naming[way][name], sys)
		}
	}
}

func (r *Roster) remove(sys *System) {
	if r.byName[sys.Name] != sys {
		return
	}
	delete(r.byName, sys.Name)
	r.Systems = withoutLast(r.Systems, sys)
	for way, names := range [...][]string{backward: sys.Before, forward: sys.After} {
		for _, name := range names {
			if r.naming[way][name] = withoutLast(r.naming[way][name], sys); len(r.naming[way][name]) == 0 {
				delete(r.naming[way], name)
			}
		}
	}
}

// withoutLast searches from the end, which is where Close removes systems from.
func withoutLast(list []*System, sys *System) []*System {
	i := len(list) - 1
	for list[i] != sys {
		i--
	}
	return slices.Delete(list, i, i+1)
}
