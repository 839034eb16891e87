package inspect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
)

// A search is terms such as Velocity, -Goal, Velocity:off, Health<20, Name~"ann" and 12v1, all of which must hold.

const maxTerms, maxFound = 16, 100

var (
	termPattern = regexp.MustCompile(`^\s*([^\s<>=!~"]+)(?:\s*(<=|>=|!=|==|[<>=~])\s*("(?:[^"\\]|\\.)*"|[^\s"]+))?`)
	idPattern   = regexp.MustCompile(`^\d+(v\d+)?$`)
)

// A test gives the test for a chunk's rows, or nil if none can pass.
type test func(c ecs.Chunk) func(row int) bool

func always(int) bool { return true }

type found struct {
	Count    int
	Entities []handle
	Labels   []string
}

func (in *Inspector) find(request struct{ Text string }) (f found, _ error) {
	t := in.typesOf(in.shown())
	tests, err := t.parse(request.Text)
	if err != nil {
		return f, err
	}
	rowTests := make([]func(int) bool, len(tests))
chunks:
	for c := range t.all.Chunks() {
		for i, test := range tests {
			if rowTests[i] = test(c); rowTests[i] == nil {
				continue chunks
			}
		}
		for row, e := range c.Entities() {
			if slices.ContainsFunc(rowTests, func(passes func(int) bool) bool { return !passes(row) }) {
				continue
			} else if f.Count++; f.Count <= maxFound {
				f.Entities, f.Labels = append(f.Entities, handle(e)), append(f.Labels, t.caption(e))
			}
		}
	}
	return f, nil
}

// caption is an entity's first text, or else its components.
func (t *types) caption(e ecs.Entity) string {
	var names []string
	for _, c := range t.components {
		if !c.Has(e) {
			continue
		}
		names = append(names, c.label)
		for _, l := range leavesOf(c.Layout()) {
			if l.Kind == leaves.Text && len(contentIn(t.world, c.Bytes(e), &l)) > 0 {
				text := contentIn(t.world, c.Bytes(e), &l)
				return brief(string(text[:min(len(text), 81)]), 80)
			}
		}
	}
	return brief(strings.Join(names, " "), 200)
}

func (t *types) parse(text string) (tests []test, err error) {
	text = strings.NewReplacer("“", `"`, "”", `"`, "\u00a0", " ").Replace(text) // as a word processor leaves them
	for strings.TrimSpace(text) != "" {
		m := termPattern.FindStringSubmatch(text)
		if m == nil {
			return nil, fmt.Errorf("%q is no term; write Name, -Name, Name:off, Name.Field<5, Name~text or an id such as 12v1", brief(strings.TrimSpace(text), 40))
		} else if len(tests) == maxTerms || len(m[0]) > maxText {
			return nil, fmt.Errorf("a search has at most %d terms, of %d characters", maxTerms, maxText)
		}
		var next test
		if m[2] == "" {
			next, err = t.presence(m[1])
		} else {
			next, err = t.comparison(m[1], m[2], m[3])
		}
		if err != nil {
			return nil, err
		}
		tests, text = append(tests, next), text[len(m[0]):]
	}
	return tests, nil
}

func (t *types) presence(word string) (test, error) {
	if idPattern.MatchString(word) {
		var id handle
		mask := handle(math.MaxUint64)
		if !strings.Contains(word, "v") {
			word, mask = word+"v0", math.MaxUint32
		}
		return func(c ecs.Chunk) func(int) bool {
			entities := c.Entities()
			return func(row int) bool { return handle(entities[row])&mask == id }
		}, id.UnmarshalText([]byte(word))
	}
	word, lacks := strings.CutPrefix(word, "-")
	word, off := strings.CutSuffix(word, ":off")
	word, on := strings.CutSuffix(word, switchSuffix)
	r, err := t.component(word)
	if err == nil && lacks && (on || off) {
		err = errors.New("a term cannot have both a minus and a switch")
	}
	return func(c ecs.Chunk) func(int) bool {
		if entities := c.Entities(); r.Has(entities[0]) == lacks {
			return nil
		} else if on || off {
			return func(row int) bool { return r.Enabled(entities[row]) == on }
		}
		return always
	}, err
}

// holds applies an operator to the result of a comparison.
func holds(op string, order int) bool {
	return strings.Contains(op, "=><"[(order+3)%3:][:1]) != strings.HasPrefix(op, "!")
}

func textHolds(text []byte, op, wanted string) bool {
	if op == "~" {
		return bytes.Contains(bytes.ToLower(text), []byte(strings.ToLower(wanted)))
	}
	return holds(op, bytes.Compare(text, []byte(wanted)))
}

// comparison passes an entity if any field at or under the name does.
func (t *types) comparison(name, op, wanted string) (test, error) {
	r, path, err := t.field(name)
	if err != nil {
		return nil, err
	}
	if text, err := strconv.Unquote(wanted); err == nil {
		wanted = text
	}
	if r.Layout().Size > maxShown {
		return nil, fmt.Errorf("%s cannot be searched: %w", r.label, errTooLarge)
	} else if leavesOf(r.Layout()) == nil {
		return t.comparisonByJSON(r, path, op, wanted), nil
	}
	var fields []func(value []byte) bool
	for _, l := range leavesOf(r.Layout()) {
		if l.Path, path = strings.ToLower(l.Path), strings.ToLower(path); l.Within(path) {
			if passes := t.leafTest(&l, op, wanted); passes != nil {
				fields = append(fields, passes)
			}
		}
	}
	if fields == nil {
		return nil, fmt.Errorf("%s has no field that can be compared by %s with %q", name, op, wanted)
	}
	stride := r.Layout().Size
	if r.Shared() {
		stride = 0
	}
	return func(c ecs.Chunk) func(int) bool {
		column := r.Read(c)
		if column == nil {
			return nil
		}
		return func(row int) bool {
			return slices.ContainsFunc(fields, func(passes func([]byte) bool) bool { return passes(column[row*stride:]) })
		}
	}, nil
}

// leafTest returns nil if the leaf cannot be compared so.
func (t *types) leafTest(l *leaves.Leaf, op, wanted string) func(value []byte) bool {
	var id handle
	real, realErr := strconv.ParseFloat(wanted, max(8*l.Size, 32))
	truth, truthErr := strconv.ParseBool(wanted)
	unsigned, unsignedErr := strconv.ParseUint(wanted, 10, 64)
	signed, signedErr := strconv.ParseInt(wanted, 10, 64)
	switch {
	case l.Kind == leaves.Text:
		return func(v []byte) bool { return textHolds(contentIn(t.world, v, l), op, wanted) }
	case l.Kind == leaves.List:
		var items []func([]byte) bool
		for i := range l.Item.Fixed {
			if passes := t.leafTest(&l.Item.Fixed[i], op, wanted); passes != nil {
				items = append(items, passes)
			}
		}
		return func(v []byte) bool {
			for item := range slices.Chunk(contentIn(t.world, v, l), l.Item.Size) {
				if slices.ContainsFunc(items, func(passes func([]byte) bool) bool { return passes(item) }) {
					return true
				}
			}
			return false
		}
	case op == "~":
	case l.Kind == leaves.Entity && (wanted == "null" || id.UnmarshalText([]byte(wanted)) == nil):
		return func(v []byte) bool { return holds(op, cmp.Compare(handle(bitsIn(v, l)), id)) }
	case l.Kind == leaves.Bool && truthErr == nil:
		return func(v []byte) bool { return (bitsIn(v, l) != 0 == truth) == holds(op, 0) }
	case l.Kind == leaves.Uint && unsignedErr == nil:
		return func(v []byte) bool { return holds(op, cmp.Compare(bitsIn(v, l), unsigned)) }
	case l.Kind == leaves.Int && signedErr == nil:
		return func(v []byte) bool { return holds(op, cmp.Compare(int64(bitsIn(v, l)), signed)) }
	case l.Kind != leaves.Entity && realErr == nil:
		return func(v []byte) bool { return numberHolds(numberIn(v, l), op, real) }
	}
	return nil
}

// numberHolds lets NaN equal NaN, so that it can be searched for, and be neither more nor less than a number.
func numberHolds(x float64, op string, wanted float64) bool {
	if math.IsNaN(x) != math.IsNaN(wanted) {
		return op == "!="
	}
	return holds(op, cmp.Compare(x, wanted))
}

// comparisonByJSON serves types with pointers.
func (t *types) comparisonByJSON(r component, path, op, wanted string) test {
	real, realErr := strconv.ParseFloat(wanted, 64)
	return func(c ecs.Chunk) func(int) bool {
		if !r.Has(c.Entities()[0]) {
			return nil
		}
		return func(row int) bool {
			text, _ := jsonOf(t.world, r.Raw, c.Entities()[row])
			return slices.ContainsFunc(fieldsOf(text), func(f field) bool {
				if within := (&leaves.Leaf{Path: strings.ToLower(f.Path)}).Within(strings.ToLower(path)); !within {
					return false
				} else if x, err := strconv.ParseFloat(f.Text, 64); err == nil && realErr == nil && !f.Quoted && op != "~" {
					return numberHolds(x, op, real)
				}
				return (f.Quoted || op == "~" || realErr != nil) && textHolds([]byte(f.Text), op, wanted)
			})
		}
	}
}
