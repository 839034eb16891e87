package inspect

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"

	"github.com/basalt/basalt/ecs"
)

const maxListed = 50

// subject is a component of an entity.
type subject struct {
	Entity    handle
	Component string
}

// portrait is all that is known of an entity.
type portrait struct {
	Alive      bool
	Components []componentView
	Groups     []group
	Cells      []string
}

type componentView struct {
	value
	Shared, Off, Watched bool
	Changes              []change
}

// group is the first of some entities that are tied to one.
type group struct {
	Name     string
	Entities []handle
	Values   []string // of links
	More     bool
}

func groupOf(name string, entities iter.Seq[ecs.Entity], valueOf func(other ecs.Entity) ([]byte, error)) group {
	g := group{Name: name}
	for e := range entities {
		if g.More = len(g.Entities) == maxListed; g.More {
			break
		}
		if g.Entities = append(g.Entities, handle(e)); valueOf != nil {
			text, _ := valueOf(e)
			g.Values = append(g.Values, brief(string(text), 200))
		}
	}
	return g
}

func (in *Inspector) entity(of subject) (p portrait, _ error) {
	w, e := in.shown(), ecs.Entity(of.Entity)
	t := in.typesOf(w)
	for _, c := range t.components {
		watch := in.watches.find(subject{of.Entity, c.label})
		if !c.Has(e) && watch == nil {
			continue
		}
		text, err := jsonOf(w, c.Raw, e)
		if !c.Has(e) {
			err = errors.New(absent)
		}
		view := componentView{value: valueOf(c.label, text, err), Shared: c.Shared(), Off: !c.Enabled(e), Watched: watch != nil}
		if watch != nil {
			view.Changes = slices.Clone(watch.changes)
		}
		p.Components = append(p.Components, view)
	}
	if p.Alive = w.Alive(e); !p.Alive {
		return p, nil
	}
	if parent := w.Parent(e); parent != 0 {
		p.Groups = append(p.Groups, group{Name: "parent", Entities: []handle{handle(parent)}})
	}
	p.Groups = append(p.Groups, groupOf("children", w.Children(e), nil))
	for i, label := range labels(t.Relations) {
		r := t.Relations[i]
		link := func(source, target ecs.Entity) ([]byte, error) {
			return jsonBy(r.Layout(), func() ([]byte, error) { return r.JSON(source, target) })
		}
		p.Groups = append(p.Groups,
			groupOf(label+" →", r.From(e), func(other ecs.Entity) ([]byte, error) { return link(e, other) }),
			groupOf(label+" ←", r.To(e), func(other ecs.Entity) ([]byte, error) { return link(other, e) }))
	}
	p.Groups = slices.DeleteFunc(p.Groups, func(g group) bool { return g.Entities == nil })
	for i, label := range labels(t.Lattices) {
		if c := t.Lattices[i].Cell(e); t.Lattices[i].Has(e) {
			p.Cells = append(p.Cells, fmt.Sprintf("%s: cell %d, %d, %d", label, c.X, c.Y, c.Z))
		}
	}
	return p, nil
}

// edit changes a field of a component, or its switch, or else a field of a resource.
type edit struct {
	subject
	Resource   string
	Path, Text string
	On         *bool
}

// placeInJSON is in the errors of SetJSON, and means nothing to someone who typed one field.
var placeInJSON = regexp.MustCompile(`^ecs: (line \d+, column \d+: )?`)

func (in *Inspector) change(e edit) (_ struct{}, err error) {
	if !in.edit {
		return struct{}{}, errReadOnly
	} else if in.viewer != nil {
		return struct{}{}, errors.New("the past cannot be edited: go on from this step first")
	}
	in.watches.look(outside)
	// An observer that panics does so after the change.
	if err = guarded(func() error { return in.apply(e) }); err != nil {
		err = errors.New(placeInJSON.ReplaceAllString(err.Error(), ""))
	} else {
		err = guarded(in.world.Flush) // what observers have recorded
	}
	in.changed()
	in.watches.look("the inspector")
	in.remember()
	return struct{}{}, err
}

func (in *Inspector) apply(e edit) error {
	t, entity := in.typesOf(in.world), ecs.Entity(e.Entity)
	if i := slices.Index(labels(t.Resources), e.Resource); i >= 0 {
		old, err := jsonBy(t.Resources[i].Layout(), t.Resources[i].JSON)
		if err != nil {
			return err
		}
		return setField(t.Resources[i].Layout().Go, old, e.Path, e.Text, t.Resources[i].SetJSON)
	}
	c, err := t.component(e.Component)
	if err != nil {
		return err
	} else if !c.Has(entity) {
		return fmt.Errorf("%v has no %s", entity, c.label)
	} else if e.On != nil {
		c.SetEnabled(entity, *e.On)
		return nil
	}
	old, err := jsonOf(in.world, c.Raw, entity)
	if err != nil {
		return err
	}
	return setField(c.Layout().Go, old, e.Path, e.Text, func(text []byte) error { _, err := c.SetJSON(entity, text); return err })
}
