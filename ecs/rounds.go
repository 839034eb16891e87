package ecs

import (
	"sync"

	"github.com/basalt/basalt/internal/query"
)

// addInOrder is a sum by key whose bits do not depend on the workers. In each round, fill gives a
// value and a key for the rows of some chunks. Then each lane goes through all of those in order,
// and adds the ones whose keys are its own.
func addInOrder[X, K any](q *Query, fill func(c Chunk, values []X, keys []K), add func(lane, lanes int, values []X, keys []K)) {
	q.query.Hold()
	defer q.query.Unhold()
	runs, size := q.runs(), MaxChunkLen
	defer runs.giveBack()
	lanes := min(q.world.workers.Size(), mostAdders)
	if lanes > 1 && rowsIn(runs.items) > 4*MaxChunkLen {
		size = roundRows
	} else {
		lanes = 1
	}
	values, keys := borrow[X](size), borrow[K](size)
	defer values.giveBack()
	defer keys.giveBack()
	var round []placedChunk
	fillOne := func(i int) {
		c := round[i]
		fill(c.Chunk, values.items[c.at:][:c.Len():c.Len()], keys.items[c.at:][:c.Len()])
	}
	addLane := func(lane int) {
		n := round[len(round)-1].at + round[len(round)-1].Len()
		add(lane, lanes, values.items[:n], keys.items[:n])
	}
	for rest := runs.items; len(rest) > 0; {
		round, rest = nextRound(rest, size)
		q.world.eachTask(len(round), lanes > 1, fillOne)
		q.world.eachTask(lanes, lanes > 1, addLane)
	}
}

const (
	// roundRows is how many values are computed before they are added, so that they stay in cache.
	roundRows = 32 * MaxChunkLen
	// mostAdders bounds the lanes that add, since each reads all of a round's targets.
	mostAdders = 8
)

// placedChunk is a run with the place of its first row in a round.
type placedChunk struct {
	Chunk
	at int
}

// nextRound takes the runs that fit in so many rows.
func nextRound(runs []placedChunk, rows int) (round, rest []placedChunk) {
	n, at := 0, 0
	for ; n < len(runs) && at+runs[n].Len() <= rows; n++ {
		runs[n].at, at = at, at+runs[n].Len()
	}
	return runs[:n], runs[n:]
}

// runList is reused, as it holds pointers.
type runList struct{ items []placedChunk }

var runLists = sync.Pool{New: func() any { return new(runList) }}

func (q *Query) runs() *runList {
	list := runLists.Get().(*runList)
	var c query.Cursor
	for c.Open(&q.query, false); c.Next(); {
		list.items = append(list.items, placedChunk{Chunk: Chunk{c.Chunk, c.Start, c.End}})
	}
	return list
}

func (l *runList) giveBack() {
	clear(l.items)
	l.items = l.items[:0]
	runLists.Put(l)
}
