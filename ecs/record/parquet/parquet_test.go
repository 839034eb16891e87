package parquet_test

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/ecs/record/parquet"
	"github.com/basalt/basalt/internal/recordtest"
	"github.com/basalt/basalt/internal/testdir"
)

func TestDisturbancesLeaveNoTrace(t *testing.T) {
	recordtest.Disturbances(t, parquet.Format(), 12, 20)
	recordtest.Disturbances(t, parquet.Format(), 1, 9000) // several pages and row groups
}

func BenchmarkParquet(b *testing.B) { recordtest.Benchmark(b, parquet.Format()) }

func TestValuesReadBack(t *testing.T) {
	w, config, columns := recordtest.NewWorld(t, 9000)
	config.Every, config.Format = 6, parquet.Format()
	dir := testdir.New(t)
	table, err := record.Open(w, dir, config, columns...)
	require.NoError(t, err)
	for range 6 {
		require.NoError(t, w.Update(1))
		require.NoError(t, table.Record())
	}
	require.NoError(t, table.Close())
	path := filepath.Join(dir, "0000000006-0000000006.parquet")
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	reader, rows := pq.NewGenericReader[any](file), make([]pq.Row, 1)
	require.Equal(t, "Body.Legs[1].Length", reader.Schema().Fields()[4].Name())
	require.EqualValues(t, w.Len(), reader.NumRows())
	for i := range w.Len() {
		if _, err := reader.ReadRows(rows); err != io.EOF {
			require.NoError(t, err)
		}
		e, row := config.Query.Nth(i), rows[0]
		b, _ := ecs.ComponentOf[recordtest.Body](w).Value(e)
		rank, ranked := ecs.SharedOf[uint16](w).Value(e)
		require.Equal(t, []uint64{6, uint64(e), uint64(math.Float32bits(b.Mass)), math.Float64bits(b.Legs[1].Length), uint64(b.Code), uint64(rank)},
			[]uint64{row[0].Uint64(), row[1].Uint64(), uint64(math.Float32bits(row[2].Float())), math.Float64bits(row[4].Double()), uint64(row[8].Uint32()), row[10].Uint64()})
		require.Equal(t, []bool{b.Tame, ranked}, []bool{row[5].Boolean(), !row[10].IsNull()})
		require.Equal(t, []int{int(b.Mood), b.Count}, []int{int(row[6].Int32()), int(row[7].Int64())})
		require.Equal(t, strings.ToValidUTF8(b.Name.Value(w), "\uFFFD"), row[9].String())
	}

	require.NoError(t, os.Truncate(path, 1000))
	require.ErrorContains(t, record.Join(filepath.Join(dir, "all"), parquet.Format(), dir), filepath.Base(path))
}
