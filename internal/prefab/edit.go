package prefab

import (
	"fmt"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsontree"
	"github.com/basalt/basalt/internal/jsonvalue"
	"github.com/basalt/basalt/internal/store"
)

// SetValue stores a value from JSON in an entity. old is the value that it has, or nil.
func SetValue(c *store.Component, e entity.Handle, old unsafe.Pointer, text []byte) (alive bool, err error) {
	w := c.World
	n, err := jsontree.Parse(text)
	if _, alive = w.Index.Slot(e); err != nil {
		return alive, fmt.Errorf("ecs: %w", err)
	}
	if !alive {
		return false, nil
	}
	if old == nil || c.Kind == store.Shared {
		w.Structural("SetJSON of a shared component, or of one that the entity lacks")
	} else if c.Destroy != nil && c.Clone == nil {
		return true, c.Copyable()
	}
	v, made, given := store.Value{Of: c, Data: c.Alloc(1)}, false, false
	defer func() {
		if !made {
			c.FreeBuffers(v.Data, 1)
		} else if !given {
			c.DestroyValues(v.Data, 1)
		}
	}()
	if old == nil {
		c.Construct(v.Data)
	} else if err := c.CopyWithBuffers(v.Data, old, &w.Heap); err != nil {
		return true, err
	} else {
		c.Deepen(v.Data)
	}
	made = true
	if err := (jsonvalue.Codec{Type: c.Type, Heap: &w.Heap, Entity: handleNamed}).Read(n, v.Data); err != nil {
		return true, fmt.Errorf("ecs: %w", err)
	}
	for _, f := range c.Refs {
		w.Heap.Release(*f.In(v.Data))
	}
	given = true // also if an observer panics
	_, err = w.Set(e, v)
	given = err == nil
	return true, err
}

// Overwrite changes a value that has no pointers or buffers from JSON, wholly or not at all.
func Overwrite(c *store.Component, value unsafe.Pointer, text []byte) error {
	n, err := jsontree.Parse(text)
	if err == nil {
		edited := c.Alloc(1)
		c.Copy(edited, value, 1)
		if err = (jsonvalue.Codec{Type: c.Type, Heap: &c.World.Heap, Entity: handleNamed}).Read(n, edited); err == nil {
			c.Copy(value, edited, 1)
			return nil
		}
	}
	return fmt.Errorf("ecs: %w", err)
}

func handleNamed(name string) (entity.Handle, error) {
	e, ok := jsonvalue.ParseEntity(name)
	if !ok {
		return 0, fmt.Errorf(`an entity is written as in "12v1", not %q`, name)
	}
	return e, nil
}
