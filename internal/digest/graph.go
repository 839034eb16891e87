package digest

import (
	"cmp"
	"reflect"
	"slices"
)

// A graph holds the memory that long values reach, read once. It has a node for
// each pointer, slice and map, whose form is kept as digests between its references.
//
// A node's whole digest is that of its form with every reference followed, even one
// that was met before. For a tree that is the walker's own form. Nodes that lead back
// to themselves have no such form, and cycles.go gives them digests. Only a short
// walk recurses along references, so a chain may have any length.
type graph struct {
	nodes   []node
	links   []link
	byVisit map[visit]int
	leaves  map[visit]digest // long strings and boxes that hold no reference

	reader walker
	read   digest          // of the node being read, from its last link up to reader.out
	unread []reflect.Value // the references of the last nodes

	keys    *graph // the same memory as keys see it, for maps with long keys
	stamp   int    // of the current short walk
	met     int    // the nodes that it has numbered
	scratch [8]byte
}

type node struct {
	first, end int    // its links
	last       digest // the form after them
	whole      digest
	settled    bool // whole is known

	stamp  int // of the last short walk that met it
	number int // in that walk; in settle, 0 or its place on the stack
}

type link struct {
	before digest // the form since the previous link
	to     int
}

func (g *graph) linksOf(id int) []link { return g.links[g.nodes[id].first:g.nodes[id].end] }

// digest returns what v adds to a checksum.
func (g *graph) digest(v reflect.Value) digest {
	if g.byVisit == nil {
		g.byVisit, g.leaves, g.reader.graph = map[visit]int{}, map[visit]digest{}, g
	}
	root := len(g.nodes)
	g.nodes = append(g.nodes, node{})
	g.unread = append(g.unread[:0], v)
	for id := root; id < len(g.nodes); id++ {
		first := len(g.links)
		if g.read = nothing; id == root {
			g.reader.value(v)
		} else {
			g.reader.target(g.unread[id-root])
		}
		g.flush()
		g.nodes[id] = node{first: first, end: len(g.links), last: g.read}
	}
	g.settle(root)

	g.stamp, g.met = g.stamp+1, 0
	if steps := g.count(root, 0); steps > shortWalk || steps == g.met {
		return g.nodes[root].whole
	}
	g.stamp, g.met = g.stamp+1, 0
	return g.walk(root)
}

// add appends to the form of the node being read.
func (g *graph) add(d digest) {
	g.flush()
	g.read = g.read.then(d)
}

func (g *graph) flush() {
	if len(g.reader.out) > 0 {
		g.read, g.reader.out = g.read.then(digestOf(g.reader.out)), g.reader.out[:0]
	}
}

// refer appends a link to the node being read.
func (g *graph) refer(key visit, v reflect.Value) {
	id, known := g.byVisit[key]
	if !known {
		id = len(g.nodes)
		g.byVisit[key], g.nodes, g.unread = id, append(g.nodes, node{}), append(g.unread, v)
	}
	g.flush()
	g.links, g.read = append(g.links, link{g.read, id}), nothing
}

// once appends what read does, and remembers it if it has no link. Strings and
// boxes cannot be nodes, since a copy of a value may share them differently.
func (g *graph) once(key visit, read func()) {
	if d, known := g.leaves[key]; known {
		g.add(d)
		return
	}
	g.flush()
	before, links := g.read, len(g.links)
	g.read = nothing
	read()
	if g.flush(); len(g.links) > links {
		g.links[links].before = before.then(g.links[links].before)
	} else {
		g.leaves[key], g.read = g.read, before.then(g.read)
	}
}

// longEntries appends a map in the order of digests, where forms are too long.
func (g *graph) longEntries(entries []entry) {
	if g.keys == nil {
		g.keys = &graph{reader: walker{inKey: true}}
	}
	type ranked struct {
		key, tie uint64
		value    reflect.Value
	}
	list := make([]ranked, len(entries))
	for i, e := range entries {
		list[i] = ranked{g.keys.digest(e.key).hash(), g.keys.digest(e.value).hash(), e.value}
	}
	slices.SortFunc(list, func(a, b ranked) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.tie, b.tie)) })
	for _, e := range list {
		g.reader.word(e.key)
		g.reader.value(e.value)
	}
}

func (g *graph) word(x uint64) digest { return digestOf(le.AppendUint64(g.scratch[:0], x)) }

// meet returns the number that this short walk has given a node, or gives it one
// and returns 0.
func (g *graph) meet(id int) int {
	n := &g.nodes[id]
	if n.stamp == g.stamp {
		return n.number
	}
	g.met++
	n.stamp, n.number = g.stamp, g.met
	return 0
}

// count adds the references that a walker meets from a node, until they pass shortWalk.
func (g *graph) count(id, steps int) int {
	for _, l := range g.linksOf(id) {
		if steps++; steps > shortWalk {
			break
		}
		if g.meet(l.to) == 0 {
			steps = g.count(l.to, steps)
		}
	}
	return steps
}

// walk returns the digest of what a walker writes.
func (g *graph) walk(id int) digest {
	d := nothing
	for _, l := range g.linksOf(id) {
		number := g.meet(l.to)
		if d = d.then(l.before).then(g.word(uint64(number))); number == 0 {
			d = d.then(g.walk(l.to))
		}
	}
	return d.then(g.nodes[id].last)
}

// unfold returns the digest of a node's form, with those of the settled nodes that it
// refers to, and a mark for each of the others.
func (g *graph) unfold(id int) digest {
	d := nothing
	for _, l := range g.linksOf(id) {
		if d = d.then(l.before); g.nodes[l.to].settled {
			d = d.then(g.word(0)).then(g.nodes[l.to].whole)
		} else {
			d = d.then(g.word(1))
		}
	}
	return d.then(g.nodes[id].last)
}
