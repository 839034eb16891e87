package spatial_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/spatial"
)

func TestAChangedQueryIsRefused(t *testing.T) {
	w := ecs.NewWorld()
	defer w.Close()
	pos := ecs.ComponentOf[[2]float32](w)
	_, err := spatial.New(w.Query(ecs.Changed(pos)), pos, spatial.Config[[2]float32]{Max: [2]float32{1, 1}, CellSize: 1})
	require.ErrorContains(t, err, "cannot have a Changed term")
}
