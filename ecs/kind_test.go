package ecs_test

import (
	"bytes"
	"testing"

	"github.com/basalt/basalt/ecs"
	"github.com/stretchr/testify/require"
)

func TestANewKindOfStateGoesEverywhere(t *testing.T) {
	s, other := newScene(t), newScene(t)
	blank := s.Checksum()
	labels, otherLabels := ecs.LabelsOf(s.World), ecs.LabelsOf(other.World)
	require.Equal(t, blank, s.Checksum())
	kept, gone, apart := s.fill(t, 1, s.pos)[0], s.fill(t, 2, s.vel), s.Spawn()
	for i, e := range append(gone, kept, apart) {
		labels.Set(e, uint64(1+i))
	}
	saved := takeSnapshot(t, s.World)
	savedLoad(t, other.World, savedBytes(t, s.World))
	savedSame(t, s.World, other.World)

	delta := savedDelta(t, s.World, func() {
		s.Despawn(gone[0])
		s.Query(s.vel).Despawn()
		require.Equal(t, uint64(3), labels.Get(s.Clone(kept)))
		require.Equal(t, 3, labels.Len())
	})
	require.NoError(t, other.ApplyDelta(bytes.NewReader(delta)))
	savedSame(t, s.World, other.World)

	otherLabels.Set(kept, 9)
	require.NotEqual(t, s.Checksum(), other.Checksum())
	require.Equal(t, "uint64: the labels differ", ecs.Diff(s.World, other.World).String())
	renamed, err := other.Import(bytes.NewReader(savedExport(t, s.Query(s.pos))))
	require.NoError(t, err)
	require.Equal(t, []uint64{3, 5}, []uint64{otherLabels.Get(renamed[kept]), uint64(otherLabels.Len())})

	require.NoError(t, s.Restore(saved))
	require.Equal(t, uint64(1), labels.Get(gone[0]))
	require.NoError(t, s.Restore(takeSnapshot(t, savedWorld(t))))
	require.Zero(t, labels.Len())
}
