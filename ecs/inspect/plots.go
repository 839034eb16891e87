package inspect

import (
	"math"
	"slices"

	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/leaves"
)

const maxCurves, maxPoints = 48, 512

// plots cover the whole run. When they are full they drop every other point, and sample half as often.
type plots struct {
	tables  []*record.Table
	skipped uint // a point is kept for every 2^skipped steps
	drawn   []*curve
}

type curve struct {
	Name   string
	Points [][2]float64
}

func (p *plots) add(name string, step, value float64) {
	i := slices.IndexFunc(p.drawn, func(c *curve) bool { return c.Name == name })
	if i < 0 && len(p.drawn) == maxCurves {
		return
	} else if i < 0 {
		i, p.drawn = len(p.drawn), append(p.drawn, &curve{Name: name})
	}
	c := p.drawn[i]
	for len(c.Points) > 0 && c.Points[len(c.Points)-1][0] >= step { // after a rollback
		c.Points = c.Points[:len(c.Points)-1]
	}
	if math.Abs(value) < 1e300 {
		c.Points = append(c.Points, [2]float64{step, value})
	}
}

func (in *Inspector) sample() {
	if in.world.Steps()%(1<<in.skipped) != 0 {
		return
	}
	in.sampleNow()
	if !slices.ContainsFunc(in.drawn, func(c *curve) bool { return len(c.Points) >= maxPoints }) {
		return
	}
	in.skipped = min(in.skipped+1, 62)
	for _, c := range in.drawn {
		for i := 0; i < len(c.Points); i += 2 {
			c.Points[i/2] = c.Points[i]
		}
		c.Points = c.Points[:(len(c.Points)+1)/2]
	}
}

func (in *Inspector) sampleNow() {
	step := float64(in.world.Steps())
	in.add("entities", step, float64(in.world.Len()))
	for _, table := range in.tables {
		recorded := -1.0
		for name, value := range table.Latest() {
			if recorded < 0 {
				recorded = value
			} else if recorded <= step {
				in.add(name, recorded, value)
			}
		}
	}
	resources := in.world.Catalog().Resources
	for i, label := range labels(resources) {
		for _, l := range offered(resources[i].Layout()) {
			in.add(leaves.Join(label, l.Path), step, numberIn(resources[i].Bytes(), &l))
		}
	}
}

func (in *Inspector) curves(struct{}) (all []curve, _ error) {
	for _, c := range in.drawn {
		all = append(all, curve{c.Name, slices.Clone(c.Points)})
	}
	return all, nil
}
