package sweep

import (
	"context"

	"github.com/basalt/basalt/internal/ranks"
)

// RunOnSimulated is Run in each of some simulated processes.
func RunOnSimulated[P any](ctx context.Context, processes int, dir string, e func(rank int) Experiment[P], o Options) []error {
	return ranks.Simulate(processes, func(g *ranks.Group) error { return runOn(ctx, g, dir, e(g.Rank), o) })
}
