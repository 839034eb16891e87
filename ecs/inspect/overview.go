package inspect

import (
	"cmp"
	"maps"
	"runtime/metrics"
	"slices"
	"strings"

	"github.com/basalt/basalt/ecs"
)

const maxArchetypes = 100

type schedule struct {
	Systems []ecs.SystemStats
	Stages  []ecs.StageStats
}

func (in *Inspector) systems(struct{}) (schedule, error) {
	stats := in.world.Stats()
	return schedule{stats.Systems, stats.Stages}, nil
}

type overview struct {
	Stats      ecs.Stats
	GoHeap     uint64
	Rewind     int64
	Archetypes []archetype // the largest
	Resources  []value
	Links      map[string]int
}

// archetype stands for all that differ only in their shared values.
type archetype struct {
	Components      []string
	Entities, Bytes int
}

func (in *Inspector) overview(struct{}) (overview, error) {
	w := in.shown()
	t, heap := in.typesOf(w), []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(heap)
	o := overview{Stats: w.Stats(), GoHeap: heap[0].Value.Uint64(), Links: map[string]int{}}
	for _, c := range in.copies {
		o.Rewind += c.bytes
	}
	names, byKey := map[ecs.Raw]string{}, map[string]archetype{}
	for _, c := range t.components {
		names[c.Raw] = c.label
	}
	for c := range t.all.Chunks() {
		var a archetype
		for _, r := range w.Components(c.Entities()[0]) {
			if a.Components = append(a.Components, names[r]); !r.Shared() {
				a.Bytes += r.Layout().Size
			}
		}
		key := strings.Join(a.Components, " ")
		a.Entities = byKey[key].Entities + c.Len()
		byKey[key] = a
	}
	o.Archetypes = slices.SortedFunc(maps.Values(byKey), func(a, b archetype) int {
		return cmp.Or(b.Entities-a.Entities, slices.Compare(a.Components, b.Components))
	})
	o.Archetypes = o.Archetypes[:min(len(o.Archetypes), maxArchetypes)]
	for i, label := range labels(t.Resources) {
		text, err := jsonBy(t.Resources[i].Layout(), t.Resources[i].JSON)
		o.Resources = append(o.Resources, valueOf(label, text, err))
	}
	for i, label := range labels(t.Relations) {
		o.Links[label] = t.Relations[i].Len()
	}
	return o, nil
}
