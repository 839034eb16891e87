package sweep

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
)

// worker makes one run at a time.
type worker struct {
	*plan
	cores   int
	at      atomic.Uint64 // the step of its run
	resumed atomic.Uint64 // the steps that checkpoints have spared it
	_       [64]byte      // keeps the workers' counts in different cache lines
}

// run returns ErrInterrupted if ctx ended first.
func (k *worker) run(ctx context.Context, run int) (err error) {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	defer k.at.Store(0)
	w := ecs.NewWorld(append([]ecs.Option{ecs.WithWorkers(k.cores)}, k.World...)...)
	defer w.Close()
	seed := k.seed(run)
	m, params, err := k.build(w, run/k.Replicates, seed)
	if err != nil {
		return err
	}
	dir, start := k.finishedPath(run)+".open", w.Steps()
	checkpoint := filepath.Join(dir, "checkpoint")
	if err := w.LoadFile(checkpoint); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; delete %s to start the run again", err, dir)
	}
	k.resumed.Add(w.Steps() - start)

	columns := []record.Column{params, record.Value("replicate", func() int { return run % k.Replicates }), record.Value("seed", func() uint64 { return seed })}
	config := record.Config{Every: k.Every, Query: m.Query, Sample: m.Sample, Format: k.format}
	if k.Every == 0 {
		config.Every = math.MaxUint64
	}
	table, err := record.Open(w, dir, config, slices.Concat(columns, m.Columns)...)
	if err != nil {
		return err
	}
	defer table.Close()
	if err := k.advance(ctx, w, m, table, start, checkpoint); err != nil {
		return err
	}
	if err := errors.Join(table.RecordNow(), table.Close()); err != nil {
		return err
	}
	if err := os.Rename(dir, k.finishedPath(run)); err != nil {
		return err
	}
	_ = os.Remove(filepath.Join(k.finishedPath(run), "checkpoint")) // there may be none
	return nil
}

// advance makes the updates. A checkpoint comes after its step's record, so a resumed run does not repeat that.
func (k *worker) advance(ctx context.Context, w *ecs.World, m Model, table *record.Table, start uint64, checkpoint string) error {
	first, saved := w.Steps(), time.Now()
	for w.Steps()-start < k.Steps && (m.Done == nil || !m.Done()) {
		if k.Every > 0 && (w.Steps() > first || first == start) {
			if err := table.Record(); err != nil {
				return err
			}
		}
		stopping := ctx.Err() != nil
		if k.Checkpoint > 0 && w.Steps() > first && (stopping || time.Since(saved) >= k.Checkpoint) {
			if err := table.Sync(); err != nil {
				return err
			}
			if err := w.SaveFile(checkpoint); err != nil {
				return err
			}
			saved = time.Now()
		}
		if stopping {
			return ErrInterrupted
		}
		if err := w.Update(k.dt); err != nil {
			return fmt.Errorf("step %d: %w", w.Steps(), err)
		}
		k.at.Store(w.Steps() - start)
	}
	return nil
}
