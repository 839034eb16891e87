package record

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/simd"
)

// A batch is written once it has this many values, or bytes of text.
const batchValues, batchText = 1 << 18, 1 << 22

// rowSource reads a step's rows from the world.
type rowSource struct {
	query   *ecs.Query
	sample  float64
	fields  []ColumnInfo
	columns []*boundColumn
	batch   []Values
	text    int
	rows    []int32
}

func newRowSource(w *ecs.World, config Config, columns []Column) (*rowSource, error) {
	s := &rowSource{query: config.Query, sample: config.Sample, fields: []ColumnInfo{{Name: "step", Kind: reflect.Uint64}}}
	if s.query != nil {
		s.fields = append(s.fields, ColumnInfo{Name: "entity", Kind: reflect.Uint64})
	}
	next := len(s.fields)
	for _, c := range columns {
		b, fields, err := c.bind(w)
		if err != nil {
			return nil, err
		} else if c.perRow && s.query == nil {
			return nil, errors.New("a column of entities needs Config.Query")
		}
		s.columns, s.fields = append(s.columns, b), append(s.fields, fields...)
	}
	named := map[string]bool{}
	for _, f := range s.fields {
		if named[f.Name] {
			return nil, fmt.Errorf("two columns are named %q", f.Name)
		}
		named[f.Name] = true
	}
	s.batch = make([]Values, len(s.fields))
	for _, b := range s.columns {
		b.values, b.text, next = s.batch[next:next+len(b.leaves)], &s.text, next+len(b.leaves)
	}
	return s, nil
}

func (s *rowSource) empty() {
	for i, v := range s.batch {
		clear(v.Texts)
		s.batch[i] = Values{v.Bits[:0], v.Texts[:0], v.Missing[:0]}
	}
	s.text = 0
}

// write gives a step's rows to a writer.
func (s *rowSource) write(dst Writer, step uint64) error {
	s.empty()
	for _, b := range s.columns {
		if b.begin != nil {
			b.begin(b)
		}
	}
	if s.query == nil {
		return errors.Join(s.add(step, ecs.Chunk{}, []int32{0}), dst.Write(s.batch))
	}
	dice := simd.NewDice(0, 0).Named("record.Sample")
	most := max(1, min(1024, batchValues/len(s.fields)))
	for c := range s.query.Chunks() {
		rows := s.rows[:0]
		for i, e := range c.Entities() {
			if s.sample == 0 || dice.Bernoulli(uint64(e), s.sample) {
				rows = append(rows, int32(i))
			}
		}
		for s.rows = rows; len(rows) > 0; rows = rows[min(most, len(rows)):] {
			if err := s.add(step, c, rows[:min(most, len(rows))]); err != nil {
				return err
			}
			if len(s.batch[0].Bits)*len(s.fields) >= batchValues || s.text >= batchText {
				if err := dst.Write(s.batch); err != nil {
					return err
				}
				s.empty()
			}
		}
	}
	if len(s.batch[0].Bits) == 0 {
		return nil
	}
	return dst.Write(s.batch)
}

func (s *rowSource) add(step uint64, c ecs.Chunk, rows []int32) error {
	steps := s.batch[0].Bits
	for range rows {
		steps = append(steps, step)
	}
	if s.batch[0].Bits = steps; s.query != nil {
		handles, entities := s.batch[1].Bits, c.Entities()
		for _, row := range rows {
			handles = append(handles, uint64(entities[row]))
		}
		s.batch[1].Bits = handles
	}
	for _, b := range s.columns {
		if err := b.fill(b, c, rows); err != nil {
			return err
		}
	}
	return nil
}
