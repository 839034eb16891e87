package ecs

import (
	"math/rand/v2"
	"strconv"

	"github.com/basalt/basalt/internal/schema"
	"github.com/basalt/basalt/internal/store"
)

// NewInt32Type registers a type that is like int32 and distinct from all others.
// Thousands of real types would take minutes to compile.
func NewInt32Type(w *World) Component[int32] {
	t := *typeOf[int32]()
	t.ID, t.Names = [2]uint64{rand.Uint64(), rand.Uint64()}, schema.Fixed("int32#"+strconv.Itoa(len(w.store.Components())))
	return Component[int32]{view: &w.store.Register(&t, store.PerEntity).View}
}
