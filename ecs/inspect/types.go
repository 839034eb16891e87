package inspect

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/basalt/basalt/ecs"
)

// types is a world's catalog, with the short names that the page uses.
type types struct {
	ecs.Catalog
	world      *ecs.World
	components []component
	all        *ecs.Query // with hidden entities too
}

type component struct {
	ecs.Raw
	label string
}

var qualifier = regexp.MustCompile(`[\w./~%-]*\.`)

func short(name string) string {
	return strings.Join(strings.Fields(qualifier.ReplaceAllString(name, "")), "_")
}

// labels drops the packages from names, and numbers those that are then alike.
func labels[T interface{ Name() string }](handles []T) []string {
	all, seen := make([]string, len(handles)), map[string]int{}
	for i, h := range handles {
		all[i] = short(h.Name())
		if seen[all[i]]++; seen[all[i]] > 1 {
			all[i] += "#" + strconv.Itoa(seen[all[i]])
		}
	}
	return all
}

// typesOf is valid until the world next changes.
func (in *Inspector) typesOf(w *ecs.World) *types {
	if t := in.types[w]; t != nil {
		return t
	}
	t := &types{Catalog: w.Catalog(), world: w}
	var terms []ecs.Term
	for i, label := range labels(t.Components) {
		t.components, terms = append(t.components, component{t.Components[i], label}), append(terms, t.Components[i])
	}
	if t.all = w.Query(ecs.Optional(terms...)); in.types == nil {
		in.types = map[*ecs.World]*types{}
	}
	in.types[w] = t
	return t
}

func (t *types) component(label string) (component, error) {
	var alike, names []string
	var near component
	for _, c := range t.components {
		if names = append(names, c.label); c.label == label {
			return c, nil
		} else if strings.EqualFold(c.label, label) {
			near, alike = c, append(alike, c.label)
		}
	}
	if len(alike) == 1 {
		return near, nil
	}
	return near, fmt.Errorf("there is no component %q; the world has %s", label, brief(strings.Join(names, ", "), 400))
}

// split parts a name such as "Body.Legs[2].Length" into a type's label and a path.
func split(name string, known func(label string) bool) (label, path string) {
	for i := len(name); i > 0; i = strings.LastIndexAny(name[:i], ".[") {
		if known(name[:i]) {
			return name[:i], strings.TrimPrefix(name[i:], ".")
		}
	}
	label, path, _ = strings.Cut(name, ".")
	return label, path
}

func (t *types) field(name string) (c component, path string, err error) {
	if len(name) > maxText {
		return c, "", fmt.Errorf("a name has at most %d characters", maxText)
	}
	label, path := split(name, func(label string) bool { _, err := t.component(label); return err == nil })
	c, err = t.component(label)
	return c, path, err
}

func brief(text string, most int) string {
	if len(text) > most {
		return strings.ToValidUTF8(text[:most], "") + "…"
	}
	return text
}

// handle is an Entity that is text in JSON, where a number would lose digits.
type handle ecs.Entity

func (h handle) MarshalText() ([]byte, error) {
	if h == 0 {
		return nil, nil
	}
	return []byte(ecs.Entity(h).String()), nil
}

func (h *handle) UnmarshalText(text []byte) error {
	left, right, _ := strings.Cut(string(text), "v")
	index, err := strconv.ParseUint(left, 10, 32)
	generation, err2 := strconv.ParseUint(right, 10, 32)
	if *h = handle(generation<<32 | index); len(text) > 0 && (err != nil || err2 != nil) {
		return fmt.Errorf(`an entity is written as in "12v1", not %q`, brief(string(text), 40))
	}
	return nil
}
