package pool

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"runtime/pprof"
	"strings"
)

// SystemLabel is the profiler label that holds a system's name.
const SystemLabel = "system"

var errGoexit = errors.New("ecs: a parallel body called runtime.Goexit")

// Panic is a panic on its way to another goroutine.
type Panic struct {
	value any
	place string
}

// Catch wraps what a deferred function has just recovered, which is nil after a Goexit.
func (p *Pool) Catch(value any, labels context.Context) *Panic {
	if value == nil {
		value = errGoexit
	}
	return &Panic{value, p.place(labels)}
}

// place names the system and gives the stack of the panic under way. One that was
// raised again keeps the place where it began.
func (p *Pool) place(labels context.Context) string {
	stack := string(debug.Stack())
	if first := p.LastPanic(); first != "" && strings.Contains(stack, "pool.(*Pool).Raise") {
		return first
	}
	if name, ok := pprof.Label(labels, SystemLabel); ok {
		return fmt.Sprintf("in system %q, on %s", name, stack)
	}
	return "in a parallel pass, on " + stack
}

// NotePanic makes the panic under way the LastPanic. A deferred function calls it.
func (p *Pool) NotePanic(labels context.Context) { p.lastPanic.Store(new(p.place(labels))) }

// Raise panics with the value of a caught panic. It panics with its place first, which
// the runtime prints too if nothing recovers.
func (p *Pool) Raise(caught *Panic) {
	p.lastPanic.Store(&caught.place)
	defer func() {
		_ = recover()
		panic(caught.value)
	}()
	panic("ecs: the next panic began " + caught.place)
}

// LastPanic returns the place of the last panic that was raised or noted, or "".
func (p *Pool) LastPanic() string {
	if place := p.lastPanic.Load(); place != nil {
		return *place
	}
	return ""
}
