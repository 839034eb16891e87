package store

import (
	"cmp"
	"math"
)

// Moment is the sync point after one stage of one update.
type Moment struct {
	Step  uint64
	Stage int32
}

// EndOf returns the moment after every stage of a step.
func EndOf(step uint64) Moment { return Moment{step, math.MaxInt32} }

// Before reports whether m is earlier than o.
func (m Moment) Before(o Moment) bool {
	return cmp.Or(cmp.Compare(m.Step, o.Step), cmp.Compare(m.Stage, o.Stage)) < 0
}

// Timeline is where a world is in its updates.
//
// An event is dated with its expiry: the moment one update after its delivery. Dates
// only grow, so one Moment says how far a system has read.
type Timeline struct {
	// Steps counts the updates that have ended.
	Steps uint64
	// Bookmarks are kept only while there are events, and only between updates.
	Bookmarks []Bookmark

	// Expiry is the date of an event that is delivered now. The running code sees the
	// events from the date From up to, but without, Until. All three follow from Steps
	// between updates.
	Expiry, From, Until Moment
}

// Bookmark says that a system has seen the events dated before Next.
type Bookmark struct {
	System string
	Next   Moment
}

// SetSteps puts the timeline between two updates.
func (t *Timeline) SetSteps(steps uint64) {
	t.Steps, t.Expiry = steps, EndOf(steps)
	t.ShowFrom(Moment{Step: steps})
}

// ShowFrom shows every event from a date on, for code outside systems.
func (t *Timeline) ShowFrom(date Moment) { t.From, t.Until = date, EndOf(math.MaxUint64) }

func (t *Timeline) copyFrom(src *Timeline) {
	t.SetSteps(src.Steps)
	t.Bookmarks = append(t.Bookmarks[:0], src.Bookmarks...)
}
