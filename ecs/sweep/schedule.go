package sweep

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/basalt/basalt/internal/ranks"
)

// The processes meet at short intervals. Each says how many runs it can take, and all work out the same
// deal from that, so none has to be the manager.

const (
	meetEvery = 20 * time.Millisecond
	stockFor  = 200 * time.Millisecond // a process keeps short runs for this long in hand
)

// status is what a process brings to a meeting.
type status struct {
	Want, Busy int
	Ended      int            // runs, in all
	Failed     map[int]string // since the last meeting
	Steps      float64        // in the runs under way
	Resumed    float64
	Stop       bool
}

type outcome struct {
	run int
	err error
}

// crew is one process's workers.
type crew struct {
	workers  []*worker
	queue    chan int
	outcomes chan outcome
	failures map[int]error
	status
}

func (p *plan) schedule(ctx context.Context, g *ranks.Group, pending []int) (failures map[int]error, err error) {
	ctx, cancel := context.WithCancel(ctx)
	c := &crew{queue: make(chan int, len(pending)), outcomes: make(chan outcome, p.Workers), failures: map[int]error{}}
	var running sync.WaitGroup
	defer func() {
		cancel()
		close(c.queue)
		for ; c.Busy > 0; c.Busy-- {
			<-c.outcomes
		}
		running.Wait()
	}()
	share := max(1, min(p.Workers, (len(pending)+g.Size-1)/g.Size))
	for range share {
		k := &worker{plan: p, cores: p.Workers / share}
		c.workers = append(c.workers, k)
		running.Go(func() {
			for run := range c.queue {
				c.outcomes <- outcome{run, apart(func() error { return k.run(ctx, run) })}
			}
		})
	}

	meter := newMeter(p, g, len(pending))
	defer meter.end()
	for stopped := false; ; c.listen() {
		c.Stop, c.Want = ctx.Err() != nil, len(pending)
		if g.Size > 1 {
			c.Want = share + int(float64(c.Ended)*stockFor.Seconds()/max(time.Since(meter.start), stockFor).Seconds()) - c.Busy
		}
		all, err := c.meet(g)
		if err != nil {
			return nil, fmt.Errorf("sweep: %w", err)
		}
		total := sum(all)
		if meter.show(total, len(c.failures)); total.Stop {
			cancel()
			stopped, pending = true, nil
		}
		if total.Busy == 0 && len(pending) == 0 {
			if left := meter.runs - total.Ended; stopped && left > 0 {
				return nil, errors.Join(fmt.Errorf("%w with %d of %d runs to go; run it again to resume", ErrInterrupted, left, p.runs()), p.report(c.failures))
			}
			return c.failures, nil
		}
		pending = c.deal(pending, all, g.Rank)
	}
}

var errExited = errors.New("it called runtime.Goexit")

// apart outlives a job that panics or ends its goroutine, as a test's FailNow does.
func apart(job func() error) error {
	err := errExited
	var ended sync.WaitGroup
	ended.Go(func() { err = ranks.Catch(job) })
	ended.Wait()
	return err
}

// listen takes in the runs that end before the next meeting. That is at once if the last has ended.
func (c *crew) listen() {
	for timer := time.After(meetEvery); ; {
		select {
		case <-timer:
			return
		case o := <-c.outcomes:
			if c.Busy--; o.err != ErrInterrupted {
				c.Ended++
			}
			if o.err != nil && o.err != ErrInterrupted {
				c.failures[o.run], c.Failed[o.run] = o.err, o.err.Error()
			}
			if c.Busy == 0 {
				return
			}
		}
	}
}

func (c *crew) meet(g *ranks.Group) ([]status, error) {
	c.Steps, c.Resumed = 0, 0
	for _, k := range c.workers {
		c.Steps, c.Resumed = c.Steps+float64(k.at.Load()), c.Resumed+float64(k.resumed.Load())
	}
	own, err := json.Marshal(c.status)
	c.Failed = map[int]string{}
	texts, err := g.Gather(ranks.Sweep, own, err)
	all := make([]status, len(texts))
	for rank := 0; rank < len(all) && err == nil; rank++ {
		err = json.Unmarshal(texts[rank], &all[rank])
		for run, cause := range all[rank].Failed {
			if rank != g.Rank {
				c.failures[run] = errors.New(cause)
			}
		}
	}
	return all, err
}

func sum(all []status) (total status) {
	for _, s := range all {
		total.Busy, total.Ended, total.Stop = total.Busy+s.Busy, total.Ended+s.Ended, total.Stop || s.Stop
		total.Steps, total.Resumed = total.Steps+s.Steps, total.Resumed+s.Resumed
	}
	return total
}

// deal goes round the processes that want more, and returns the runs that are left.
func (c *crew) deal(pending []int, all []status, own int) []int {
	for round, dealt := 0, true; dealt; round++ {
		dealt = false
		for rank, s := range all {
			if round < s.Want && len(pending) > 0 {
				if rank == own {
					c.queue <- pending[0]
					c.Busy++
				}
				pending, dealt = pending[1:], true
			}
		}
	}
	return pending
}
