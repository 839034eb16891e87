package ecs

import (
	"fmt"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsonvalue"
	"github.com/basalt/basalt/internal/prefab"
	"github.com/basalt/basalt/internal/store"
)

// LoadPrefabs reads a JSON object that has a prefab under each key:
//
//	{
//	  "soldier": {"components": {"Position": {}, "Health": 100, "Slow": {}}, "off": ["Slow"]},
//	  "archer": {
//	    "extends": "soldier",
//	    "components": {"Health": 70},
//	    "children": [{"name": "bow", "components": {"Position": {"X": 0.5}}}],
//	    "links": {"Wields": "bow"}
//	  }
//	}
//
// Get the handle of each component and relation first. An error gives the line, column and
// cause, and then no prefab is made. docs/prefabs.md describes the format.
func (w *World) LoadPrefabs(text []byte) (map[string]*Prefab, error) {
	w.store.Structural("LoadPrefabs")
	w.Partitions()
	read, err := w.prefabs.Read(text)
	if err != nil {
		return nil, err
	}
	prefabs := make(map[string]*Prefab, len(read))
	for name, p := range read {
		prefabs[name] = &Prefab{p}
	}
	return prefabs, nil
}

// EntityJSON returns an entity with its descendants, in the form of one prefab of
// [World.LoadPrefabs], with the links that [World.NewPrefab] would keep. It is a read.
func (w *World) EntityJSON(e Entity) ([]byte, error) {
	w.store.Hold()
	defer w.store.Release()
	if !w.Alive(e) {
		return nil, fmt.Errorf("ecs: EntityJSON needs a live entity, not %v", e)
	}
	return prefab.Write(w.store, entity.Handle(e))
}

// SpawnJSON spawns what [World.EntityJSON] wrote, or any one prefab, and returns the root. After
// an error it has spawned nothing.
func (w *World) SpawnJSON(text []byte) (Entity, error) {
	w.store.Structural("SpawnJSON")
	w.Partitions()
	p, err := w.prefabs.ReadEntity(text)
	if err != nil {
		return 0, err
	}
	defer p.Close()
	e, err := w.store.Instantiate(store.Order{Template: &p.Template, N: 1})
	return Entity(e), err
}

// JSON returns e's value as a prefab would have it, or nil if e is dead or lacks the component.
func (r Raw) JSON(e Entity) ([]byte, error) {
	p := r.value(e)
	if p == nil {
		return nil, nil
	}
	return jsonvalue.Codec{Type: r.view.Of.Type, Heap: &r.view.World.Heap}.Append(nil, p)
}

// SetJSON is [Component.Set] with a copy of e's value in which the fields that the text names are
// changed. If e lacks the component, the others are zero or as Init leaves them. Entities are
// written as [Entity.String] gives them. After an error nothing has changed.
func (r Raw) SetJSON(e Entity, text []byte) (alive bool, err error) {
	c := writable(r.view, "SetJSON").Of
	return prefab.SetValue(c, entity.Handle(e), r.value(e), text)
}
