package prefab

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

// names finds components and relations by what JSON calls them: their stored name, or the
// part of it after the package.
type names struct{ full, short map[key][]*store.Component }

type key struct {
	name     string
	relation bool
}

var packagePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\[\](){},;* ]+\.`) })

func shortName(c *store.Component) string {
	if c.Alias != "" {
		return c.Alias
	}
	return packagePath().ReplaceAllString(c.Name, "")
}

func namesIn(w *store.World) names {
	n := names{map[key][]*store.Component{}, map[key][]*store.Component{}}
	for _, c := range w.Components() {
		if links := c.Kind == relation.Kind; links || c.Kind.InTables() && !c.Builtin() {
			full, short := key{c.Label(), links}, key{shortName(c), links}
			n.full[full], n.short[short] = append(n.full[full], c), append(n.short[short], c)
		}
	}
	return n
}

func (n names) find(name string, links bool) (*store.Component, error) {
	found := n.full[key{name, links}]
	if found == nil {
		found = n.short[key{name, links}]
	}
	kind := store.PerEntity
	if links {
		kind = relation.Kind
	}
	switch len(found) {
	case 0:
		var known []string
		for other := range n.short {
			if other.relation == links {
				known = append(known, other.name)
			}
		}
		slices.Sort(known)
		return nil, fmt.Errorf("the world has no %v %q, only %s; the program must call %s first",
			kind, name, listed(known), kind.Registrar)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q is both the %v %s and the %v %s; use the whole name, or give one another with Define",
		name, found[0].Kind, found[0].Label(), found[1].Kind, found[1].Label())
}

func listed(names []string) string {
	const most = 40
	if len(names) > most {
		return fmt.Sprintf("%q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%q", names)
}

// shortest returns the shorter name that find takes to mean c.
func (n names) shortest(c *store.Component) (string, error) {
	if found, _ := n.find(shortName(c), c.Kind == relation.Kind); found == c {
		return shortName(c), nil
	}
	if _, err := n.find(c.Label(), c.Kind == relation.Kind); err != nil {
		return "", fmt.Errorf("ecs: %w", err)
	}
	return c.Label(), nil
}
