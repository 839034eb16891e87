package store

import "github.com/basalt/basalt/internal/entity"

// Local has something for some entities that is no part of the world's state. It is only told
// when they end, so no result can depend on it. It runs no callback.
type Local interface {
	// Leave forgets an entity that is about to end.
	Leave(e entity.Handle)
	// Sweep forgets the dead, once the world's state has been replaced.
	Sweep()
}

// AddLocal adds a local for the rest of the world's life.
func (w *World) AddLocal(l Local) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.locals, w.detaches = append(w.locals, l), true
}
