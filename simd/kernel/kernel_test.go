package kernel_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/basalt/basalt/simd/kernel"
)

func TestSpansOverlapIfTheyShareARow(t *testing.T) {
	var rows [4]int32
	for a := range 4 {
		for b := a + 1; b <= 4; b++ {
			for c := range rows {
				some, one := kernel.Slice(rows[a:b]), kernel.One(&rows[c])
				shared := a <= c && c < b
				assert.Equal(t, []bool{shared, shared, shared && a != c}, []bool{some.Overlaps(one), one.Overlaps(some), some.Straddles(one)}, "%d:%d and %d", a, b, c)
			}
		}
	}
}

// Under -race, a report that reached past its slice would meet the neighbours' writes.
func TestASpanReportsOnlyRowsThatExist(t *testing.T) {
	rows := make([]int64, 6)
	var neighbours sync.WaitGroup
	neighbours.Go(func() { rows[1], rows[4] = 1, 1 })
	middle := kernel.Slice(rows[2:4])
	middle.Read(-1, 3)
	middle.Wrote(-1, 3)
	middle.Wrote(2, 3)
	neighbours.Wait()
	assert.Equal(t, []int64{0, 1, 0, 0, 1, 0}, rows)
}
