package ecs_test

import (
	"bytes"
	"io"
	"maps"
	"slices"
	"unsafe"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/testdir"
)

func memoryOf[T any](values ...T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

// checkCatalog looks at the world as a tool that knows no types does.
func (r *modelRun) checkCatalog() {
	all := r.Catalog()
	links, placed := len(r.links), 0
	for _, relation := range all.Relations {
		links -= relation.Len()
	}
	for _, lattice := range all.Lattices {
		placed += lattice.Len()
	}
	r.expect(links == 0 && placed == r.lattices[0].Len()+r.lattices[1].Len(), "the catalog's links and cells", 0)
	r.expect(len(all.Fields) == 1 && bytes.Equal(all.Fields[0].Read(), memoryOf(r.heat[:]...)), "the catalog's field", 0)
	r.expect(slices.ContainsFunc(all.Resources, func(v ecs.RawResource) bool { return bytes.Equal(v.Bytes(), memoryOf(r.hookedResource)) }), "the catalog's resource", 0)
	for k, kind := range r.kinds {
		raw := r.RawOf(kind.AnyComponent)
		r.expect(slices.Contains(all.Components, raw), "the catalog's components", 0)
		for _, e := range r.known[max(0, len(r.known)-32):] {
			m := r.live[e]
			has := m != nil && m.kinds.has(k)
			r.expect(raw.Has(e) == has && raw.Enabled(e) == (has && !m.off.has(k)), "a raw switch", e)
		}
	}
	pair, colour := r.RawOf(r.pair), r.RawOf(r.colour)
	for c := range r.query(modelFilter{all: modelShape{kinds: 1 << pairKind}}).Chunks() {
		e := c.Entities()[c.Len()-1]
		m := r.live[e]
		r.expect(bytes.Equal(pair.Read(c)[8*(c.Len()-1):], memoryOf(pairOfSeed(m.seeds[pairKind]))), "a raw column", e)
		r.expect(m.colour == 0 && colour.Read(c) == nil || bytes.Equal(colour.Read(c), memoryOf(m.colour)), "a raw shared value", e)
	}
}

// modelFormat compares rows with the model in place of writing them.
type modelFormat struct {
	*modelRun
	missed map[ecs.Entity]*modelEntity
}

func (modelFormat) Extension() string                                                 { return ".model" }
func (f modelFormat) NewWriter(io.Writer, []record.ColumnInfo) (record.Writer, error) { return f, nil }
func (modelFormat) Copy(*io.SectionReader, uint64) (uint64, error)                    { return 0, nil }
func (modelFormat) Close() error                                                      { return nil }

func (f modelFormat) Write(rows []record.Values) error {
	for i, handle := range rows[1].Bits {
		e := ecs.Entity(handle)
		m := f.missed[e]
		f.expect(m != nil && rows[0].Bits[i] == f.Steps(), "a row", e)
		delete(f.missed, e)
		pair := pairOfSeed(m.seeds[pairKind])
		f.expect(bytes.Equal(memoryOf(uint32(rows[2].Bits[i]), uint32(rows[3].Bits[i])), memoryOf(pair)), "a recorded value", e)
		f.expect(rows[4].Bits[i] == uint64(m.colour) && rows[4].Missing[i] == (m.colour == 0), "a recorded shared value", e)
		f.expect(rows[5].Missing[i] != m.kinds.has(ownerKind) && (rows[5].Missing[i] || rows[5].Texts[i] == textOfSeed(m.seeds[ownerKind])), "a recorded text", e)
	}
	return nil
}

// checkTable records the world only now and then, since a table waits for the disk.
func (r *modelRun) checkTable() {
	if r.at%16 != 0 {
		return
	}
	filter, format := modelFilter{all: modelShape{kinds: 1 << pairKind}}, modelFormat{r, maps.Clone(r.live)}
	maps.DeleteFunc(format.missed, func(e ecs.Entity, _ *modelEntity) bool { return !r.matches(e, filter) })
	table, err := record.Open(r.World, testdir.New(r.t), record.Config{Query: r.query(filter), Format: format}, record.Component(r.pair),
		record.Lookup("colour", r.colour.Value), record.Lookup("owner", ecs.ComponentOf[modelOwner](r.World).Value).Only("Name"))
	require.NoError(r.t, err)
	require.NoError(r.t, table.Record())
	require.NoError(r.t, table.Close())
	r.expect(len(format.missed) == 0, "the number of rows", 0)
}
