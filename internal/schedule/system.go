package schedule

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/basalt/basalt/internal/command"
	"github.com/basalt/basalt/internal/pool"
	"github.com/basalt/basalt/internal/store"
)

// System is one step of an update.
type System struct {
	Name          string
	Priority      int
	Before, After []string
	// Declared says that Reads and Writes are all that the system touches.
	Declared      bool
	Reads, Writes []*store.Component

	Run      func(dt float64)
	Teardown func()
	Commands *command.Buffer
	Off      bool
	// Failure is set by Run to end the update.
	Failure error

	Runs        uint64
	Last, Total time.Duration
	labels      context.Context

	next     store.Moment // the first date that it has not seen, if the schedule is irregular
	active   bool         // it has started and not returned
	panicked *pool.Panic
}

func (s *System) touches(c *store.Component) bool {
	return slices.Contains(s.Reads, c) || slices.Contains(s.Writes, c)
}

func (s *System) vet(c *store.Component, write bool) {
	if write && !slices.Contains(s.Writes, c) {
		panic(fmt.Sprintf("ecs: system %q writes %v, which it does not declare; add it to Writes, or use Value, Read or ReadOnly", s.Name, c.Go))
	}
	if !s.touches(c) {
		panic(fmt.Sprintf("ecs: system %q reads %v, which it does not declare; add it to Reads", s.Name, c.Go))
	}
}
