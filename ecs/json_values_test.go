package ecs_test

import (
	"encoding"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

type sundry struct {
	Awake  bool
	Count  int16
	Wave   complex64
	Pair   [2]uint8
	At     spot
	Mark   struct{}
	Owner  ecs.Entity
	Stops  string
	Hidden int `json:"-"`
}

// motto can be read from a string, which drops its words.
type motto struct {
	Words  [2]ecs.Text
	Length int
}

func (m *motto) UnmarshalText(text []byte) error {
	m.Length = len(text)
	return nil
}

func TestEachFormOfValueIsReadAndWrittenAsJSON(t *testing.T) {
	type plain struct {
		Awake bool
		Count int16
		Wave  complex64
		At    spot
		Motto motto
	}
	s := newScene(t)
	values := ecs.ComponentOf[plain](s.World)
	e, raw := s.Spawn(), s.RawOf(values)
	set := func(text string) {
		_, err := raw.SetJSON(e, []byte(text))
		require.NoError(t, err)
	}
	set(`{"awake": true, "Count": 1.2e3, "Wave": [1.5, "-Inf"], "At": {"X": 3}, "Motto": {"Words": ["ever", "on"]}}`)
	text, err := raw.JSON(e)
	require.NoError(t, err)
	require.JSONEq(t, `{"Awake": true, "Count": 1200, "Wave": [1.5, "-Inf"], "At": {"X": 3, "Y": 0}, "Motto": {"Words": ["ever", "on"], "Length": 0}}`, string(text))
	require.Equal(t, 2, s.Stats().Buffers)

	set(`{"At": null, "Wave": [0, 2], "Motto": "four"}`)
	require.Equal(t, plain{Awake: true, Count: 1200, Wave: 2i, Motto: motto{Length: 4}}, *values.Get(e))
	require.Zero(t, s.Stats().Buffers)
}

func TestAValueOfTheWrongFormIsNamed(t *testing.T) {
	type lists struct {
		Name  ecs.Text
		Route ecs.List[int32]
	}
	s := newScene(t)
	ecs.ManagedOf[sundry](s.World)
	ecs.ComponentOf[lists](s.World)
	for value, cause := range map[string]string{
		`"sundry": {"Awake": 1}`:                                 "true or false, not 1",
		`"sundry": {"Awake": "` + strings.Repeat("é", 50) + `"}`: "éé…",
		`"sundry": {"Count": 1.5}`:                               "a whole number from -32768 to 32767",
		`"sundry": {"Count": 1, "count": 2}`:                     "Count is there twice",
		`"sundry": {"Count": 1, "Count": 2}`:                     `"Count" is there twice`,
		`"sundry": {"Wave": 1}`:                                  "a real and an imaginary part",
		`"sundry": {"Pair": [1]}`:                                "2 items, not 1",
		`"sundry": {"Pair": {}}`:                                 "an array of 2 items, not an object",
		`"sundry": {"At": [1, 2]}`:                               "an object with the fields X, Y, not an array",
		`"sundry": {"Mark": true}`:                               "an object with no fields",
		`"sundry": {"Owner": 7}`:                                 "the name of an entity, or null",
		`"sundry": {"Stops": [1]}`:                               "it needs a string",
		`"sundry": {"Hidden": 1}`:                                `no field "Hidden"`,
		`"lists": {"Name": 5}`:                                   "a string, not 5",
		`"lists": {"Name": "kept", "Route": "5"}`:                "an array",
		`"lists": {"Name": "a",}`:                                "no comma after the last item",
		`"lists": {} // none yet`:                                "no comments",
		`“lists”: {}`:                                            "straight double quotes",
		`"lists": {}}} {`:                                        "more after the value's end",
	} {
		_, err := s.SpawnJSON(fmt.Appendf(nil, "{\"components\": {\n%s}}", value))
		assert.ErrorContains(t, err, cause, value)
		assert.ErrorContains(t, err, "line 2", value)
	}
	whole := []byte(`{"components": {"sundry": {"Awake": true, "Pair": [-1e2, 2], "Owner": null}, "lists": {"Name": "\u0041"}}}`)
	for cut := range whole {
		_, err := s.SpawnJSON(whole[:cut])
		assert.ErrorContains(t, err, "ends too soon", "%s", whole[:cut])
	}
	require.Zero(t, s.Len()+s.Stats().Buffers)
}

type (
	named      struct{ Of any }
	titled     struct{}
	twiceNamed struct {
		named
		titled
	}
)

func (*named) MarshalText() ([]byte, error)  { return []byte("name"), nil }
func (*titled) MarshalText() ([]byte, error) { return []byte("title"), nil }

var _, _ encoding.TextMarshaler = (*named)(nil), (*titled)(nil)

func TestAnEmbeddedTypesMethodsHideNoField(t *testing.T) {
	type date struct{ time.Time }
	type maybe struct{ *time.Time }
	type stamp struct {
		time.Time
		Due   date
		Paid  maybe
		Count int
	}
	s := newScene(t)
	stamps := ecs.ManagedOf[stamp](s.World)
	text, err := s.RawOf(stamps).JSON(s.Spawn(stamps.With(stamp{Count: 7})))
	require.NoError(t, err)
	require.JSONEq(t, `{"Time": "0001-01-01T00:00:00Z", "Due": "0001-01-01T00:00:00Z", "Paid": {"Time": null}, "Count": 7}`, string(text))
}

func TestJSONRefusesAValueThatWouldNeverEnd(t *testing.T) {
	type node struct {
		Next   *node
		Kin    map[string][1]*node
		Any    any
		hidden *node
	}
	s := newScene(t)
	nodes := ecs.ManagedOf[node](s.World)
	write := func(n int, grow func(*node) *node) error {
		top := new(node)
		for range n {
			top = grow(top)
		}
		text, err := s.EntityJSON(s.Spawn(nodes.With(*top)))
		require.Equal(t, err == nil, text != nil)
		return err
	}
	require.NoError(t, write(1000, func(n *node) *node { return &node{Next: n} }))
	require.NoError(t, write(5000, func(n *node) *node { return &node{Next: &node{hidden: n}} }))
	require.ErrorContains(t, write(1001, func(n *node) *node { return &node{Next: n} }), "chain of more than 1000")
	require.ErrorContains(t, write(5000, func(n *node) *node { return &node{Any: []any{n}} }), "chain of more than 1000")
	require.ErrorContains(t, write(5000, func(n *node) *node { return &node{Any: *n} }), "chain of more than 1000")
	require.ErrorContains(t, write(1, func(n *node) *node { n.Next = n; return n }), "cycle")
	require.ErrorContains(t, write(60, func(n *node) *node { return &node{Next: n, Kin: map[string][1]*node{"": {n}}} }), "of their own type")
	require.ErrorContains(t, write(1, func(n *node) *node { n.Any = []any{make([]spot, 1<<20), n}; return n }), "cycle")

	// Package encoding/json calls a pointer's method only on a value that has an address, and none that is ambiguous.
	require.NoError(t, write(5000, func(n *node) *node { return &node{Any: &named{n}} }))
	require.ErrorContains(t, write(5000, func(n *node) *node { return &node{Any: named{n}} }), "chain")
	require.ErrorContains(t, write(5000, func(n *node) *node { return &node{Any: &twiceNamed{named{n}, titled{}}} }), "chain")
}
