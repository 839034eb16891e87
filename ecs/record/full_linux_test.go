package record_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/record"
)

// A limit on the size of files stands in for a full disk.
func TestAFullDiskKeepsTheEarlierRows(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	for range 100 {
		w.Spawn()
	}
	table, dir := open(t, w, record.Config{Query: w.Query(), RecordsPerFile: 100_000})
	var old syscall.Rlimit
	require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: old.Max}))
	var err error
	for err == nil && w.Steps() < 5000 {
		_, err = w.Update(1), table.Record()
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old))
	require.ErrorIs(t, err, syscall.EFBIG)
	rows := rowsOf(t, dir)
	require.Len(t, rows, 1+100*int(w.Steps()-1))
	require.Equal(t, fmt.Sprint(w.Steps()-1), rows[len(rows)-1][0])

	require.NoError(t, table.Record(), "there is room again")
	require.NoError(t, table.Close())
	require.Len(t, rowsOf(t, dir), len(rows)+100)
}
