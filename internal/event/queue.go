// Package event is the kind of state that is a queue of events. store.Timeline explains
// their dates, and package schedule decides who sees which and when they are dropped.
package event

import (
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/basalt/basalt/internal/store"
	"github.com/basalt/basalt/internal/unwind"
)

// Kind is that of events.
var Kind = &store.Kind{
	Code: 4, Noun: "event", Registrar: "EventsOf", Lifecycle: true,
	New: func(c *store.Component) store.State { return &Queue{of: c, events: values{of: c}} },
}

// Queue holds the delivered events of one type, oldest first.
type Queue struct {
	store.Defaults
	of      *store.Component
	events  values
	batches []batch
	readers []*Reader
}

// batch is some events with one date.
type batch struct {
	date  store.Moment
	count int
}

// Deliver appends the event at p.
func (q *Queue) Deliver(p unsafe.Pointer) {
	stored := q.events.extend(1)
	q.of.Copy(stored, p, 1)
	if n, date := len(q.batches)-1, q.of.World.Expiry; n >= 0 && q.batches[n].date == date {
		q.batches[n].count++
	} else {
		q.batches = append(q.batches, batch{date, 1})
	}
	if readers := q.readers; len(readers) > 0 {
		unwind.Each(len(readers), func(i int) { readers[i].receive(stored) })
	}
}

// before counts the batches and events that are dated before a moment.
func (q *Queue) before(date store.Moment) (batches, events int) {
	for ; batches < len(q.batches) && q.batches[batches].date.Before(date); batches++ {
		events += q.batches[batches].count
	}
	return batches, events
}

// Visible returns the events that the running code sees.
func (q *Queue) Visible() (unsafe.Pointer, int) {
	_, first := q.before(q.of.World.From)
	if _, end := q.before(q.of.World.Until); first < end {
		return q.events.at(first), end - first
	}
	return nil, 0
}

// Expire destroys the events that are dated before a moment.
func (q *Queue) Expire(date store.Moment) {
	if len(q.batches) == 0 || !q.batches[0].date.Before(date) {
		return
	}
	batches, events := q.before(date)
	defer func() {
		q.events.dropFirst(events)
		q.batches = slices.Delete(q.batches, 0, batches)
	}()
	q.of.DestroyValues(q.events.data, events)
}

func (q *Queue) Values() (unsafe.Pointer, int) { return q.events.data, q.events.n }
func (q *Queue) InUse() bool                   { return q.events.n > 0 }
func (q *Queue) Adopt(draft store.State)       { q.CopyFrom(draft) }

func (q *Queue) Reset() {
	defer q.Clear()
	q.of.DestroyValues(q.Values())
}

func (q *Queue) Shrink() {
	q.events.reallocate(q.events.n)
	q.batches = slices.Clone(q.batches)
}

func (q *Queue) Clear() {
	q.events.truncate(0)
	q.batches = q.batches[:0]
}

func (q *Queue) CopyFrom(src store.State) {
	from := src.(*Queue)
	if q.Clear(); from.InUse() {
		q.of.Copy(q.events.extend(from.events.n), from.events.data, from.events.n)
		q.batches = append(q.batches, from.batches...)
	}
}

func (q *Queue) Hash(h store.Hasher) bool {
	h.Values(q.Values())
	return q.InUse()
}

func (q *Queue) Diff(other store.State, c store.Comparer) *store.Difference {
	theirs, n := other.Values()
	if n != q.events.n {
		return &store.Difference{Detail: fmt.Sprintf("%d events against %d", q.events.n, n)}
	}
	i, found := c.Values(q.events.data, theirs, n)
	if found != nil {
		found.Detail = fmt.Sprintf("in event %d, %s", i, found.Detail)
	}
	return found
}

func (q *Queue) Encode(e store.Encoder, _ store.State) {
	e.Number(uint64(len(q.batches)))
	first := 0
	for _, b := range q.batches {
		e.Moment(b.date)
		e.Number(uint64(b.count))
		e.Items(q.events.at(first), b.count)
		first += b.count
	}
}

func (q *Queue) Decode(d store.Decoder, _ store.State) {
	for range d.Count("a number of event batches", 1, math.MaxInt32) {
		b := batch{d.Moment(), d.Count("a number of events", 1, math.MaxInt32-q.events.n)}
		q.batches = append(q.batches, b)
		d.Items(b.count, q.events.extend)
	}
}
