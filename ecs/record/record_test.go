package record_test

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
	"github.com/basalt/basalt/internal/recordtest"
	"github.com/basalt/basalt/internal/testdir"
)

func TestDisturbancesLeaveNoTrace(t *testing.T) { recordtest.Disturbances(t, record.CSV(), 12, 20) }

func BenchmarkCSV(b *testing.B) { recordtest.Benchmark(b, record.CSV()) }

func run(t *testing.T, w *ecs.World, table *record.Table, steps int) {
	for range steps {
		require.NoError(t, w.Update(1))
		require.NoError(t, table.Record())
	}
}

func open(t *testing.T, w *ecs.World, config record.Config, columns ...record.Column) (*record.Table, string) {
	dir := testdir.New(t)
	table, err := record.Open(w, dir, config, columns...)
	require.NoError(t, err)
	return table, dir
}

// rowsOf returns the rows of a folder's closed files, after the names.
func rowsOf(t *testing.T, dir string) (rows [][]string) {
	files := testdir.Files(t, dir)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if strings.HasSuffix(name, ".csv") {
			more, err := csv.NewReader(strings.NewReader(files[name])).ReadAll()
			require.NoError(t, err)
			rows = append(rows, more[min(len(rows), 1):]...)
		}
	}
	return rows
}

func TestValuesReadBack(t *testing.T) {
	w, config, columns := recordtest.NewWorld(t, 3000)
	config.Every = 6
	table, dir := open(t, w, config, columns...)
	run(t, w, table, 6)
	require.NoError(t, table.Close())
	rows := rowsOf(t, dir)
	require.Equal(t, strings.Fields("step entity Body.Mass Body.Legs[0].Length Body.Legs[1].Length Body.Tame Body.Mood Body.Count Body.Code Body.Name rank fate"), rows[0])
	require.Len(t, rows, 1+w.Len())
	require.Greater(t, w.Len(), 3000)
	shown := map[string]string{"=1+1": "'=1+1", " @cmd": "' @cmd", "'tis": "''tis", "naïve \xff": "naïve \uFFFD"}
	for i, row := range rows[1:] {
		e := config.Query.Nth(i)
		b, _ := ecs.ComponentOf[recordtest.Body](w).Value(e)
		mass, _ := strconv.ParseFloat(row[2], 32)
		length, _ := strconv.ParseFloat(row[4], 64)
		name, rank := b.Name.Value(w), ""
		if r, ok := ecs.SharedOf[uint16](w).Value(e); ok {
			rank = fmt.Sprint(r)
		}
		if shown[name] != "" {
			name = shown[name]
		}
		require.Equal(t, fmt.Sprintf("6 %d %x 0.0 %x %v %d %d %d %s %s 0", uint64(e), b.Mass, b.Legs[1].Length, b.Tame, b.Mood, b.Count, b.Code, name, rank),
			fmt.Sprintf("%s %s %x %s %x %s", row[0], row[1], float32(mass), row[3], length, strings.Join(row[5:], " ")))
	}
}

func TestTheFilesArePinned(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	type Odd struct {
		Z      complex64
		Values [5]float64
		Skip   ecs.List[int]
	}
	odd := Odd{Z: 1 + 0.1i, Values: [5]float64{math.Inf(1), math.Inf(-1), math.NaN(), math.Copysign(0, -1), 1e-7}}
	table, dir := open(t, w, record.Config{Every: 2, RecordsPerFile: 2}, record.Value("=o", func() Odd { return odd }).Only("Z", "Values"), record.Value("n", func() int8 { return -1 }))
	require.NoError(t, table.Record())
	run(t, w, table, 5)
	require.NoError(t, table.RecordNow())
	latest := maps.Collect(table.Latest())
	require.Equal(t, []float64{5, 1, 1e-7, -1}, []float64{latest["step"], latest["=o.Z.Real"], latest["=o.Values[4]"], latest["n"]})
	require.NoError(t, table.Close())
	require.Equal(t, testdir.Files(t, "testdata/v1"), testdir.Files(t, dir))
	require.ErrorContains(t, table.Record(), "closed")
}

func TestASampleIsStable(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	ages := ecs.ComponentOf[uint8](w)
	require.NoError(t, w.Archetype(ages).SpawnN(20_000, nil))
	table, dir := open(t, w, record.Config{Query: w.Query(ages), Sample: 0.05}, record.Component(ages))
	run(t, w, table, 1)
	require.NoError(t, w.Archetype(ages).SpawnN(5000, nil))
	require.NoError(t, ecs.Sort(w.Query(ages), ages, func(*uint8) int { return -w.Len() }))
	run(t, w, table, 1)
	require.NoError(t, table.Close())
	steps := map[string][]string{}
	for _, row := range rowsOf(t, dir) {
		steps[row[0]] = append(steps[row[0]], row[1])
	}
	assert.InDelta(t, 1000, len(steps["1"]), 100)
	assert.Equal(t, steps["1"], steps["2"][:len(steps["1"])])
}

func TestMissingRowsAreAnError(t *testing.T) {
	w, config, columns := recordtest.NewWorld(t, 5)
	config.RecordsPerFile = 4
	table, dir := open(t, w, config, columns...)
	resume := func(files map[string]string) error {
		dir := testdir.New(t)
		testdir.Write(t, dir, files)
		table, err := record.Open(w, dir, config, columns...)
		if err != nil {
			return err
		}
		defer table.Close()
		return table.Record()
	}
	run(t, w, table, 2)
	require.ErrorContains(t, resume(testdir.Files(t, dir)), "step 1 has no record", "a checkpoint without Sync")
	run(t, w, table, 11)
	require.NoError(t, table.Sync())
	files := testdir.Files(t, dir)
	files["0000000004-0000000005.csv"] = "a piece that a kill left"
	require.NoError(t, resume(files))
	delete(files, "0000000004-0000000007.csv")
	require.ErrorContains(t, resume(files), "step 6 is missing")
	maps.DeleteFunc(files, func(name, _ string) bool { return name < "0000000008" })
	require.ErrorContains(t, resume(files), "step 1 is missing")
	files["_table.json"] = strings.Replace(files["_table.json"], "Every", "Never", 1)
	require.ErrorContains(t, resume(files), "damaged")

	require.NoError(t, w.Update(1))
	require.NoError(t, w.Update(1))
	require.ErrorContains(t, table.Record(), "step 14 has no record")
	require.NoError(t, table.Close())
}

func TestARollbackAtTheEndIsNotLeftInTheFiles(t *testing.T) {
	w, _, _ := recordtest.NewWorld(t, 1)
	table, dir := open(t, w, record.Config{})
	history := ecs.NewHistory(w, 1)
	defer history.Close()
	run(t, w, table, 2)
	require.NoError(t, history.Record())
	run(t, w, table, 2)
	require.NoError(t, history.Rollback(2))
	require.NoError(t, table.Close())
	require.Equal(t, [][]string{{"step"}, {"1"}, {"2"}}, rowsOf(t, dir))
}

func TestAFailedStepKeepsTheEarlierOnes(t *testing.T) {
	for _, format := range []record.Format{record.CSV(), wrapped{record.CSV()}} {
		w := ecs.NewWorld()
		defer w.Close()
		levels := ecs.ComponentOf[int16](w)
		e := w.Spawn(levels.With(7))
		table, dir := open(t, w, record.Config{Query: w.Query(), Format: format}, record.Component(levels))
		run(t, w, table, 2)
		levels.Remove(e)
		require.NoError(t, w.Update(1))
		require.ErrorContains(t, table.Record(), "has no int16")
		require.Len(t, rowsOf(t, dir), 3)
		levels.Set(e, 8)
		require.NoError(t, table.Record())
		require.NoError(t, table.Close())
		require.Len(t, rowsOf(t, dir), 4)
	}
}

func TestRefusals(t *testing.T) {
	w, config, columns := recordtest.NewWorld(t, 1)
	other, foreign, _ := recordtest.NewWorld(t, 1)
	bodies, one := ecs.ComponentOf[recordtest.Body](w), func() int { return 1 }
	for cause, c := range map[string]struct {
		record.Config
		record.Column
	}{
		"Sample":             {record.Config{Sample: 2}, columns[2]},
		"another world":      {foreign, columns[0]},
		"Changed":            {record.Config{Query: w.Query(ecs.Changed(bodies))}, columns[0]},
		"needs Config.Query": {record.Config{}, columns[0]},
		`named "step"`:       {config, record.Value("step", one)},
		"needs a name":       {config, record.Value("", one)},
		"no field Arms":      {config, columns[0].Only("Arms")},
		"is a List":          {config, record.Value("l", func() (l ecs.List[int]) { return })},
		"holds a []int":      {config, record.Value("s", func() []int { return nil })},
		"no data":            {config, record.Component(ecs.ComponentOf[struct{}](w))},
		"zero":               {config, record.Column{}},
	} {
		_, err := record.Open(w, testdir.New(t), c.Config, c.Column)
		assert.ErrorContains(t, err, cause)
	}

	table, dir := open(t, other, record.Config{}, record.Value("a", one))
	run(t, other, table, 1)
	require.NoError(t, table.Close())
	before := testdir.Files(t, dir)
	reopen := func(config record.Config, name string) error {
		_, err := record.Open(other, dir, config, record.Value(name, one))
		return err
	}
	assert.ErrorContains(t, reopen(record.Config{}, "b"), "other columns")
	assert.ErrorContains(t, reopen(record.Config{Every: 2}, "a"), "Every 1")
	assert.ErrorContains(t, record.Join(filepath.Join(dir, "all"), record.CSV(), dir, "testdata/v1"), "columns")
	assert.Error(t, record.Join(filepath.Join(dir, "all"), record.CSV()))
	assert.Equal(t, before, testdir.Files(t, dir))
	for _, damaged := range []string{"", "\"step\",\"a\"\n1,1", "\"step\",\"a\"\nx,1\n"} {
		testdir.Write(t, dir, map[string]string{"0000000001-0000000001.csv": damaged})
		assert.ErrorContains(t, record.Join(filepath.Join(dir, "all"), record.CSV(), dir), "not as this package wrote")
	}
	for cause, text := range map[string]string{"damaged": "{", "version 9": `{"Version": 9}`, ".xls files": `{"Version": 1, "Format": ".xls"}`} {
		testdir.Write(t, dir, map[string]string{"_table.json": text})
		assert.ErrorContains(t, reopen(record.Config{}, "a"), cause)
	}
	require.NoError(t, os.Remove(filepath.Join(dir, "_table.json")))
	assert.ErrorContains(t, reopen(record.Config{}, "a"), "no part of a table")
}

func TestMemoryDoesNotGrow(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	table, _ := open(t, w, record.Config{}, record.Value("text", func() string { return strings.Repeat("x", 200) }))
	heap := func() int {
		run(t, w, table, 5000)
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	require.Less(t, heap()-before, 100_000)
	require.NoError(t, table.Close())
}

// wrapped is CSV as a format that the package knows nothing of.
type wrapped struct{ record.Format }

func (f wrapped) NewWriter(dst io.Writer, fields []record.ColumnInfo) (record.Writer, error) {
	w, err := f.Format.NewWriter(dst, fields)
	return struct{ record.Writer }{w}, err
}
