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

// stateOf returns a text that changes with a component. With an error, that is all that it says.
func stateOf(w *ecs.World, r ecs.Raw, e ecs.Entity) (string, error) {
	if !r.Has(e) {
		return absent, nil
	}
	text, err := jsonOf(w, r, e)
	if err != nil {
		text, err = hashOf(w, r, e)
	}
	if err != nil {
		text = []byte(err.Error())
	}
	if !r.Enabled(e) {
		return "off, " + string(text), err
	}
	return string(text), err
}

// hashOf stands for a value that cannot be shown.
func hashOf(w *ecs.World, r ecs.Raw, e ecs.Entity) (text []byte, err error) {
	hash, value := crc32.NewIEEE(), r.Bytes(e)
	if value == nil {
		err = guarded(func() (err error) { text, err = r.JSON(e); return err })
		hash.Write(text)
	}
	hash.Write(value)
	for _, l := range leavesOf(r.Layout()) {
		if !l.Fixed() && value != nil {
			hash.Write(contentIn(w, value, &l))
		}
	}
	return fmt.Appendf(nil, "a value with the hash %x", hash.Sum32()), err
}

func (ws *watches) find(of subject) *watch {
	if i := slices.IndexFunc(ws.watched, func(w *watch) bool { return w.subject == of }); i >= 0 {
		return ws.watched[i]
	}
	return nil
}

func (ws *watches) look(by string) {
	for _, w := range ws.watched {
		if state, _ := stateOf(ws.traced, w.raw, ecs.Entity(w.Entity)); state != w.state {
			others := slices.DeleteFunc(w.changes, func(c change) bool { return c.By == by })
			w.state, w.changes = state, slices.Insert(others[:min(len(others), maxChanges-1)], 0, change{ws.traced.Steps(), by, brief(state, 200)})
		}
	}
}

func (ws *watches) rewound(step uint64) {
	for _, w := range ws.watched {
		w.state, _ = stateOf(ws.traced, w.raw, ecs.Entity(w.Entity))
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
	state, err := stateOf(in.world, c.Raw, ecs.Entity(r.Entity))
	if err != nil && r.On {
		return struct{}{}, fmt.Errorf("%s cannot be watched: %w", c.label, err)
	}
	in.watched = slices.DeleteFunc(in.watched, func(w *watch) bool { return w.subject == r.subject })
	if r.On { // the oldest makes way
		in.watched = append(in.watched[max(0, len(in.watched)+1-maxWatches):], &watch{subject: r.subject, raw: c.Raw, state: state})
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
