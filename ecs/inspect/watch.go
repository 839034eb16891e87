package inspect

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/basalt/basalt/ecs"
)

const (
	maxWatches, maxChanges = 16, 5
	absent, outside        = "the entity does not have it", "code outside the systems"
)

// watches compare some components after each system. Without any, the systems run as usual.
type watches struct {
	watched []*watch
	traced  *ecs.World
	untrace func()
}

type watch struct {
	subject
	raw     ecs.Raw
	state   string
	changes []change // the last one of each of those that made any, newest first
}

type change struct {
	Step   uint64 // that was under way
	By, To string
}

func stateOf(w *ecs.World, r ecs.Raw, e ecs.Entity) string {
	text, err := jsonOf(w, r, e)
	switch {
	case !r.Has(e):
		return absent
	case err != nil:
		text = fmt.Appendf(nil, "%v %x", err, crc32.ChecksumIEEE(r.Bytes(e)))
	}
	if !r.Enabled(e) {
		return "off, " + string(text)
	}
	return string(text)
}

func (ws *watches) find(of subject) *watch {
	if i := slices.IndexFunc(ws.watched, func(w *watch) bool { return w.subject == of }); i >= 0 {
		return ws.watched[i]
	}
	return nil
}

func (ws *watches) look(by string) {
	for _, w := range ws.watched {
		if state := stateOf(ws.traced, w.raw, ecs.Entity(w.Entity)); state != w.state {
			others := slices.DeleteFunc(w.changes, func(c change) bool { return c.By == by })
			w.state, w.changes = state, slices.Insert(others[:min(len(others), maxChanges-1)], 0, change{ws.traced.Steps(), by, brief(state, 200)})
		}
	}
}

func (ws *watches) rewound(step uint64) {
	for _, w := range ws.watched {
		w.state = stateOf(ws.traced, w.raw, ecs.Entity(w.Entity))
		w.changes = slices.DeleteFunc(w.changes, func(c change) bool { return c.Step >= step })
	}
}

func (ws *watches) clear() {
	if ws.untrace != nil {
		ws.untrace()
	}
	*ws = watches{}
}

type watchRequest struct {
	subject
	On bool
}

func (in *Inspector) watch(r watchRequest) (struct{}, error) {
	c, err := in.typesOf(in.world).component(r.Component)
	if err != nil {
		return struct{}{}, err
	}
	r.Component = c.label
	in.watched = slices.DeleteFunc(in.watched, func(w *watch) bool { return w.subject == r.subject })
	if r.On { // the oldest makes way
		in.watched = append(in.watched[max(0, len(in.watched)+1-maxWatches):], &watch{subject: r.subject, raw: c.Raw, state: stateOf(in.world, c.Raw, ecs.Entity(r.Entity))})
	}
	if len(in.watched) == 0 {
		in.watches.clear()
	} else if in.untrace == nil {
		in.traced, in.untrace = in.world, in.world.Trace(ecs.Tracer{
			Start:         func() { in.look(outside) },
			AfterSystem:   in.look,
			AfterCommands: func(systems []string) { in.look("the commands of " + strings.Join(systems, "+")) },
		})
	}
	return struct{}{}, nil
}
