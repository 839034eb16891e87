package sweep

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

const maxRuns, maxWorkers = 1 << 24, 4096

// plan is an experiment without its type. Runs are numbered by set, and then by replicate.
type plan struct {
	Options
	identity
	dir    string
	unlock func()
	format record.Format
	dt     float64
	sets   []string // as in `Beta=0.1 Town="Ely"`, in the order of the names
	build  func(w *ecs.World, set int, seed uint64) (Model, record.Column, error)
}

func newPlan[P any](dir string, e Experiment[P], o Options) (*plan, error) {
	p := &plan{Options: o, dir: dir, unlock: func() {}, format: e.Format, dt: e.DT}
	p.Workers, p.Checkpoint = cmp.Or(o.Workers, runtime.GOMAXPROCS(0)), cmp.Or(o.Checkpoint, time.Minute)
	if p.Progress == nil {
		p.Progress = os.Stderr
	}
	if p.format == nil {
		p.format = record.CSV()
	}
	t, err := leaves.Of(layout.Of[P]())
	switch replicates := max(e.Replicates, 1); {
	case err != nil:
		return p, err
	case t.Go.Kind() != reflect.Struct || len(t.Leaves) == 0 || slices.ContainsFunc(t.Variable, func(l leaves.Leaf) bool { return l.Kind != leaves.String }):
		return p, fmt.Errorf("the parameters must be a struct of numbers, bools and strings, unlike %v", t.Go)
	case slices.ContainsFunc(t.Leaves, func(l leaves.Leaf) bool {
		return slices.Contains([]string{"step", "entity", "replicate", "seed"}, l.Path)
	}):
		return p, errors.New("no parameter can be named step, entity, replicate or seed, which are columns of the result")
	case len(e.Params) == 0 || e.Build == nil:
		return p, errors.New("the experiment needs Params and Build")
	case e.Replicates < 0 || len(e.Params) > maxRuns/replicates:
		return p, fmt.Errorf("%d sets with %d replicates do not make 1 to %d runs", len(e.Params), e.Replicates, maxRuns)
	case o.Workers < 0 || o.Workers > maxWorkers:
		return p, fmt.Errorf("Options.Workers is %d, and must be from 0 to %d", o.Workers, maxWorkers)
	}
	all, seen := sha256.New(), map[string]bool{}
	for i := range e.Params {
		set := spell(t, unsafe.Pointer(&e.Params[i]))
		if seen[set] {
			return p, fmt.Errorf("the parameters %s are listed twice, and would give the same runs; use Replicates", set)
		}
		seen[set], p.sets = true, append(p.sets, set)
		fmt.Fprintln(all, set)
	}
	p.identity = identity{version, strings.ToValidUTF8(e.Name, "\uFFFD"), fmt.Sprintf("%d sets, %x", len(p.sets), all.Sum(nil)[:16]), max(e.Replicates, 1),
		e.Steps, strconv.FormatFloat(e.DT, 'g', -1, 64), max(e.Every, 1), p.format.Extension(), e.Seed}
	if e.OnlyLast {
		p.Every = 0
	}
	p.build = func(w *ecs.World, set int, seed uint64) (Model, record.Column, error) {
		m, err := e.Build(w, e.Params[set], seed)
		return m, record.Value("", func() P { return e.Params[set] }), err
	}
	return p, nil
}

// spell writes a set of parameters exactly. Seeds are made from the text, so it must not change.
func spell(t *leaves.Type, params unsafe.Pointer) string {
	var words []string
	for _, l := range t.Leaves {
		var value string
		switch l.Kind {
		case leaves.String:
			value = strconv.QuoteToASCII(string(l.Content(nil, params)))
		case leaves.Float:
			value = strconv.FormatFloat(l.Number(l.Load(params)), 'g', -1, 8*l.Size)
		case leaves.Bool:
			value = strconv.FormatBool(l.Load(params) != 0)
		case leaves.Int:
			value = strconv.FormatInt(int64(l.Load(params)), 10)
		default:
			value = strconv.FormatUint(l.Load(params), 10)
		}
		words = append(words, l.Path+"="+value)
	}
	slices.Sort(words)
	return strings.Join(words, " ")
}

func (p *plan) runs() int { return len(p.sets) * p.Replicates }

func (p *plan) describe(run int) string {
	return fmt.Sprintf("%s, replicate %d", p.sets[run/p.Replicates], run%p.Replicates)
}

// seed fits an int64, which more readers of the result have.
func (p *plan) seed(run int) uint64 {
	text := p.describe(run)
	if p.Seed != 0 {
		text += fmt.Sprint(", seed ", p.Seed)
	}
	sum := sha256.Sum256([]byte(text))
	return binary.LittleEndian.Uint64(sum[:]) & math.MaxInt64
}

func (p *plan) report(failures map[int]error) error {
	if len(failures) == 0 {
		return nil
	}
	errs := []error{fmt.Errorf("%w: %d of %d, whose rows the result lacks", ErrRunFailed, len(failures), p.runs())}
	told := map[string]bool{}
	for _, run := range slices.Sorted(maps.Keys(failures)) {
		err := failures[run]
		line, _, hasStack := strings.Cut(err.Error(), "\ngoroutine ")
		if hasStack && told[line] {
			err = errors.New(line + ", as above")
		}
		told[line], errs = true, append(errs, fmt.Errorf("%s: %w", p.describe(run), err))
	}
	return errors.Join(errs...)
}
