package inspect

import (
	"strings"

	"github.com/basalt/basalt/internal/leaves"
)

// menus is what a picture can be made of, with a first guess.
type menus struct {
	Numbers, Switches, Fields, Lattices []string
	Depth                               int
	X, Y                                string
}

func (in *Inspector) choices(struct{}) (m menus, _ error) {
	t, best := in.typesOf(in.shown()), 0
	for _, c := range t.components {
		numbers := offered(c.Layout())
		for _, l := range numbers {
			m.Numbers = append(m.Numbers, leaves.Join(c.label, l.Path))
		}
		if m.Switches = append(m.Switches, c.label+switchSuffix); len(numbers) < 2 {
			continue
		}
		if score := likeAPosition(c.label, numbers); score > best {
			m.X, m.Y, best = leaves.Join(c.label, numbers[0].Path), leaves.Join(c.label, numbers[1].Path), score
		}
	}
	for i, label := range labels(t.Fields) {
		for _, l := range offered(t.Fields[i].Layout()) {
			m.Fields, m.Depth = append(m.Fields, leaves.Join(label, l.Path)), max(m.Depth, t.Fields[i].Space().Z)
		}
	}
	m.Lattices = labels(t.Lattices)
	for _, l := range t.Lattices {
		m.Depth = max(m.Depth, l.Space().Z)
	}
	if best == 0 && len(m.Numbers) > 1 && len(m.Lattices) == 0 {
		m.X, m.Y = m.Numbers[0], m.Numbers[1]
	}
	return m, nil
}

func likeAPosition(label string, numbers []leaves.Leaf) (score int) {
	if strings.EqualFold(numbers[0].Path, "x") || numbers[0].Path == "[0]" {
		score++
	}
	for _, word := range []string{"pos", "loc", "place", "transl"} {
		if strings.HasPrefix(strings.ToLower(label), word) {
			score += 2
		}
	}
	return score
}
