package inspect

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// grace is how long a pause or a speed limit outlasts the last page, so that it can be reloaded.
const grace = 3 * time.Second

// pace is how the page wants the run to go.
type pace struct {
	paused   bool
	awaited  bool    // the program has paused, and no page has come yet
	granted  int     // steps to make while paused
	speed    float64 // the most steps in a second, or 0
	lastStep time.Time
}

// A job is a request's work on the world. It only fills memory: its handler does the writing to the network.
type job struct {
	ctx context.Context
	run func()
}

func (in *Inspector) changed() { in.serial, in.types = in.serial+1, nil }

func (in *Inspector) afterUpdate() {
	in.changed()
	in.remember()
	in.sample()
	if in.paused || in.speed > 0 || len(in.jobs) > 0 {
		in.attend()
	}
}

func (j job) do() {
	if j.ctx.Err() == nil {
		j.run()
	}
}

// attend does the jobs that are waiting, and any that come until the next step is due.
func (in *Inspector) attend() {
	for range len(in.jobs) {
		(<-in.jobs).do()
	}
	for wait := in.wait(); wait > 0; wait = in.wait() {
		select {
		case j := <-in.jobs:
			j.do()
		case <-time.After(wait):
		case <-in.closed:
			return
		}
	}
	in.granted, in.lastStep = max(in.granted-1, 0), time.Now()
}

// wait returns how long to wait before asking again, or 0 to make a step.
func (in *Inspector) wait() time.Duration {
	if in.pages.Load() > 0 {
		in.awaited = false
	} else if !in.awaited && time.Since(in.start)-time.Duration(in.lastSeen.Load()) > grace {
		in.paused, in.speed = false, 0
		in.showPresent()
	}
	const look = 100 * time.Millisecond
	if in.paused && in.granted == 0 {
		return look
	} else if in.paused || in.speed == 0 {
		return 0
	}
	return min(max(time.Duration(float64(time.Second)/in.speed)-time.Since(in.lastStep), 0), look)
}

// status is what the page's top bar shows.
type status struct {
	Serial       uint64
	Step, Newest uint64 // that is shown, and that the run is at
	Oldest       uint64
	Entities     int
	Paused, Edit bool
	Speed        float64
	NoRewind     string // why there are no past steps
}

func (in *Inspector) status(struct{}) (status, error) {
	s := status{in.serial, in.shown().Steps(), in.world.Steps(), in.world.Steps(), in.shown().Len(), in.paused, in.edit, in.speed, in.problem}
	if len(in.copies) > 0 {
		s.Oldest = in.copies[0].step
	}
	return s, nil
}

type order struct {
	Do    string
	Speed float64
	Step  uint64
}

func (in *Inspector) control(o order) (_ status, err error) {
	in.awaited = false
	switch o.Do {
	case "pause":
		in.paused, in.granted = true, 0
	case "run":
		in.paused = false
		in.showPresent()
	case "step":
		if in.paused = true; in.viewer == nil {
			in.granted++
		} else {
			err = in.show(in.after(in.viewer.Steps()))
		}
	case "speed":
		if o.Speed != 0 && !(o.Speed >= 0.01 && o.Speed <= 1e6) {
			return status{}, errors.New("a speed is from 0.01 to a million steps a second, or 0 for no limit")
		}
		in.speed = o.Speed
	case "show":
		err = in.show(o.Step)
	case "branch":
		err = in.branch()
	default:
		err = fmt.Errorf("there is no order %q", o.Do)
	}
	s, _ := in.status(struct{}{})
	return s, err
}
