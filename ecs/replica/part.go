package replica

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"runtime"
	"slices"
	"strings"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// Part is something that may be sent. It belongs to no world, so one list can serve both ends.
//
// Its type may hold numbers, bools, strings, [ecs.Entity], [ecs.Text] and [ecs.List], in structs and
// arrays. Padding and blank fields are never sent. A reference to an entity that is out of view is
// 0 on the client.
type Part struct {
	role    role
	layout  *layout.Type
	options []Option
	bind    func(w *ecs.World, p *part) access
}

type role string

const (
	componentRole role = "component"
	sharedRole    role = "shared component"
	resourceRole  role = "resource"
	relationRole  role = "relation"
	parentsRole   role = "parents"
)

// Option says how the values of a part are sent.
type Option struct {
	step   float64
	fields []string
}

// Precision rounds floats to the nearest multiple of step, which makes their changes fewer and
// smaller. It applies to the named fields, such as "Legs[2].Length" or "Legs", or else to all, but
// not inside a List. A float32 that is 2³¹ steps or more from zero, or a float64 2⁶³ steps, arrives
// as an infinity.
func Precision(step float64, fields ...string) Option { return Option{step, fields} }

// Both ends hold an entity as a row of 32-bit words, and a byte string, a blob, for each part that
// has a variable size. A part's words are its state, its numbers, and one that counts the changes
// to its blob. All are zero while it is absent.
const (
	absent = iota
	present
	switchedOff
)

// A type with more words than this goes in its blob whole, so that entities without it do not pay for it.
const mostWords = 64

// part is a Part in one world.
type part struct {
	access
	role        role
	name        string
	rules       string // of a relation
	options     string // the same, for people
	value       *leaves.Type
	numbers     []number      // in the row
	inBlob      []leaves.Leaf // the others
	rounded     []number      // those in the blob that have a precision
	first, last int           // the words of the state and the numbers are first up to last; that of a blob is last
	blob        int           // its place among the blobs, or -1
}

// access moves a part's values between rows and the world.
type access interface {
	// sample shows the values of some entities to s. An entity may be 0.
	sample(s *sampler, entities []ecs.Entity)
	// write makes the world agree with g, and reports whether it could yet.
	write(c *Client, g *ghost) bool
}

func (p *part) end() int {
	if p.blob >= 0 {
		return p.last + 1
	}
	return p.last
}

func (p *part) bulky() bool { return len(p.numbers) < len(p.value.Fixed) }

func (p *part) String() string { return strings.TrimSpace(string(p.role) + " " + p.name) }

// shape is the parts of a row.
type shape struct {
	parts        []*part
	words, blobs int
}

// protocol is what the two ends must agree on.
type protocol struct {
	world               *ecs.World
	resources, entities shape
	hash                uint32
}

// resourceSlot holds the resources, as if they were an entity.
const resourceSlot = 0

func (p *protocol) shapeOf(slot int) *shape {
	if slot == resourceSlot {
		return &p.resources
	}
	return &p.entities
}

func newProtocol(w *ecs.World, parts []Part) (*protocol, error) {
	type identity struct {
		role
		*layout.Type
	}
	pr, hash, listed := &protocol{world: w}, crc32.New(castagnoli), map[identity]bool{}
	for _, from := range parts {
		p, err := pr.add(from)
		if err != nil {
			return nil, fmt.Errorf("replica: %w", err)
		}
		if listed[identity{p.role, from.layout}] {
			return nil, fmt.Errorf("replica: the %v is listed twice", p)
		}
		listed[identity{p.role, from.layout}] = true
		fmt.Fprintf(hash, "%v%s{%s}", p, p.rules, describe(p.value.Leaves))
		for _, n := range slices.Concat(p.numbers, p.rounded) {
			if n.step != 0 {
				fmt.Fprintf(hash, "%s=%x;", n.Path, math.Float64bits(n.step))
			}
		}
	}
	pr.hash = hash.Sum32()
	return pr, nil
}

func describe(some []leaves.Leaf) string {
	var text strings.Builder
	for _, l := range some {
		if l.Fixed() {
			fmt.Fprintf(&text, "%s:%d:%d;", l.Path, l.Kind, l.Width)
		} else {
			fmt.Fprintf(&text, "%s:%d{%s};", l.Path, l.Kind, describe(l.Item.Leaves))
		}
	}
	return text.String()
}

func (pr *protocol) add(from Part) (p *part, err error) {
	if from.bind == nil {
		return nil, errors.New("a Part is zero; make it with Component, Shared, Relation, Resource or Parents")
	}
	s := &pr.entities
	if from.role == resourceRole {
		s = &pr.resources
	}
	// A package's path differs between two programs, also among a type's arguments.
	name, _, _ := strings.Cut(from.layout.Go.Name(), "[")
	p = &part{role: from.role, name: name, first: s.words, last: s.words + 1, blob: -1}
	if p.value, err = leaves.Of(from.layout); err != nil {
		return nil, err
	}
	if p.role != relationRole {
		for _, l := range p.value.Fixed {
			p.numbers = append(p.numbers, number{Leaf: l, word: p.last - p.first})
			p.last += (l.Width + 3) / 4
		}
	}
	for _, option := range from.options {
		if err := p.quantise(option); err != nil {
			return nil, err
		}
	}
	if p.inBlob = p.value.Variable; p.last-p.first-1 > mostWords {
		p.rounded = slices.DeleteFunc(p.numbers, func(n number) bool { return n.step == 0 })
		p.numbers, p.inBlob, p.last = nil, p.value.Leaves, p.first+1
	}
	if p.role == relationRole || p.inBlob != nil {
		p.blob = s.blobs
		s.blobs++
	}
	if err := p.bindTo(pr.world, from); err != nil {
		return nil, err
	}
	s.parts, s.words = append(s.parts, p), p.end()
	return p, nil
}

// bindTo fails where the world refuses a type for its role, or a relation's options, with a panic.
func (p *part) bindTo(w *ecs.World, from Part) (err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case runtime.Error:
			panic(cause)
		default:
			err = fmt.Errorf("the %v cannot be listed: %v", p, cause)
		}
	}()
	p.access = from.bind(w, p)
	return nil
}

func (p *part) quantise(option Option) error {
	if !(option.step > 0) || math.IsInf(option.step, 0) || math.IsInf(1/option.step, 0) {
		return fmt.Errorf("the precision of the %v must be a positive number, not %v", p, option.step)
	}
	if len(option.fields) == 0 {
		option.fields = []string{""}
	}
	for _, field := range option.fields {
		found := false
		for i := range p.numbers {
			if n := &p.numbers[i]; n.Kind == leaves.Float && n.Within(field) {
				n.step, found = option.step, true
			}
		}
		if !found {
			return fmt.Errorf("the %v has a precision, but %s has no float outside a List", p, leaves.Join(p.name, field))
		}
	}
	return nil
}

// mismatch explains a packet with another hash.
func (pr *protocol) mismatch() error {
	var names []string
	for _, s := range []shape{pr.entities, pr.resources} {
		for _, p := range s.parts {
			names = append(names, p.String()+p.options)
		}
	}
	return fmt.Errorf("%w: the other end's parts differ in order, name, fields, precision or options from these: %s",
		ErrMismatch, strings.Join(names, ", "))
}
