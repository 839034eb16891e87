package cluster

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/basalt/basalt/internal/ranks"
)

// Tiles lie along a Z-order curve, which keeps neighbours together, and each process has one stretch of it.
// The stretches follow measured times, which differ from run to run. No result does.

const (
	longestWait = 32  // steps between looks at the load
	worthMoving = 0.9 // of the busiest process's load
)

type balancer struct {
	curve        []int32
	owners       []int32 // by tile
	wait, waited int
	tilesMoved   uint64
}

func (b *balancer) start(t *tiling, processes int) {
	keys, costs := make([]uint64, t.count()), make([]float64, t.count())
	for number := range keys {
		for axis, i := range t.place(number) {
			for bit := 0; i>>bit != 0; bit++ {
				keys[number] |= uint64(i>>bit&1) << (3*bit + axis)
			}
		}
		b.curve, costs[number] = append(b.curve, int32(number)), 1
	}
	slices.SortFunc(b.curve, func(x, y int32) int { return cmp.Compare(keys[x], keys[y]) })
	b.owners = b.deal(costs, processes)
}

// deal gives each tile to the process in whose share of the costs its middle lies. The first always has tile 0.
func (b *balancer) deal(costs []float64, processes int) []int32 {
	total, before := 0.0, 0.0
	for _, cost := range costs {
		total += cost
	}
	owners := make([]int32, len(costs))
	for _, number := range b.curve {
		owners[number] = int32(min(int((before+costs[number]/2)/total*float64(processes)), processes-1))
		before += costs[number]
	}
	owners[0] = 0
	return owners
}

func heaviest(costs []float64, owners []int32, processes int) float64 {
	loads := make([]float64, processes)
	for number, cost := range costs {
		loads[owners[number]] += cost
	}
	return slices.Max(loads)
}

func ownedBy(owners []int32, rank int) (numbers []int) {
	for number, owner := range owners {
		if int(owner) == rank {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// balanceByTime looks soon after the start, and then less often.
func (s *engine) balanceByTime() error {
	if s.waited++; s.waited < max(s.wait, 2) {
		return nil
	}
	s.wait, s.waited = min(2*s.waited, longestWait), 0
	return s.balance(ranks.Step, func(t *tile) uint64 { return uint64(t.cost) })
}

// balanceBySize serves until there are times.
func (s *engine) balanceBySize() error {
	if s.wait > 0 {
		return nil
	}
	return s.balance(ranks.Change, func(t *tile) uint64 { return uint64(t.world.Len()) })
}

func (s *engine) balance(call ranks.Call, cost func(t *tile) uint64) error {
	if s.group.Size == 1 {
		return nil
	}
	all, err := s.gatherTiles(call, func(t *tile) ([]byte, error) { return le.AppendUint64(nil, cost(t)), nil })
	if err != nil {
		return err
	}
	costs := make([]float64, len(all))
	for number, data := range all {
		costs[number] = float64(le.Uint64(data)) + 1
	}
	s.hold(s.tiles)
	if owners := s.deal(costs, s.group.Size); heaviest(costs, owners, s.group.Size) < worthMoving*heaviest(costs, s.owners, s.group.Size) {
		return s.moveTiles(call, owners)
	}
	return nil
}

// moveTiles sends each tile that has a new owner as a checkpoint. That goes in rounds of a limited size, so
// that no process holds much twice.
func (s *engine) moveTiles(call ranks.Call, owners []int32) error {
	const roundBytes = 64 << 20
	for !slices.Equal(s.owners, owners) {
		var kept []*tile
		var gone []byte
		var err error
		size := 0
		for _, t := range s.tiles {
			if to := owners[t.number]; int(to) == s.group.Rank || size >= roundBytes || err != nil {
				kept = append(kept, t)
			} else {
				before := len(s.out[to])
				s.out[to], err = t.emigrate(s.out[to])
				size, gone = size+len(s.out[to])-before, appendNumbers(gone, t.number)
				s.migrated, s.tilesMoved = s.migrated+t.migrated, s.tilesMoved+1
			}
		}
		s.hold(kept)
		in, err := s.send(call, err)
		if err != nil {
			return err
		}
		all, err := s.group.Gather(call, gone, s.immigrate(in))
		if err != nil {
			return err
		}
		for r := reader(slices.Concat(all...)); len(r) > 0; {
			number := r.number()
			s.owners[number] = owners[number]
		}
	}
	return nil
}

// emigrate appends the tile to a message, and closes it.
func (t *tile) emigrate(dst []byte) ([]byte, error) {
	var file bytes.Buffer
	err := inTile(t.number, func() (err error) {
		dst, err = t.appendSwitches(appendNumbers(dst, t.number))
		return errors.Join(err, t.world.Save(&file), t.world.Close())
	})
	dst = appendNumbers(appendSized(dst, file.Bytes()), len(t.moves))
	for _, news := range t.moves {
		dst = appendNumbers(le.AppendUint64(dst, uint64(news.id)), news.tile)
	}
	return dst, err
}

func (s *engine) immigrate(messages [][]byte) error {
	var numbers []int
	switched, files, moves := map[int]switches{}, map[int][]byte{}, map[int][]whereabouts{}
	for _, message := range messages {
		for r := reader(message); len(r) > 0; {
			number := r.number()
			numbers, switched[number], files[number] = append(numbers, number), r.switches(), r.sized()
			for range r.number() {
				moves[number] = append(moves[number], whereabouts{ID(le.Uint64(r.take(8))), r.number()})
			}
		}
	}
	tiles, err := s.buildTiles(numbers, func(t *tile) error {
		t.moves = moves[t.number]
		switched[t.number].apply(t.world)
		return t.world.Load(bytes.NewReader(files[t.number]))
	})
	s.hold(append(s.tiles, tiles...))
	return err
}
