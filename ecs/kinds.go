package ecs

import (
	"github.com/basalt/basalt/internal/event"
	"github.com/basalt/basalt/internal/field"
	"github.com/basalt/basalt/internal/lattice"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/resource"
	"github.com/basalt/basalt/internal/store"
)

// kinds lists every kind of state, for the decoders.
var kinds = []*store.Kind{store.PerEntity, store.Shared, store.PerChunk, resource.Kind, event.Kind, relation.Kind, lattice.Kind, field.Kind}
