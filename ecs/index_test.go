package ecs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/basalt/basalt/ecs"
)

func TestAnIndexFollowsARowLoopThatLooksThingsUp(t *testing.T) {
	s := newScene(t)
	made, q := s.fill(t, 4096+5, s.pos), s.Query(s.pos)
	byY := ecs.NewIndex(s.pos, func(p *spot) float32 { return p.Y })
	done := 0
	for _, row := range ecs.Rows1(q, s.pos) {
		for range ecs.Rows1(q, s.pos) { // whose end is not that of the outer loop
			break
		}
		require.Equal(t, done, byY.Count(1))
		row.Get().Y, done = 1, done+1
	}
	require.Equal(t, len(made), byY.Count(1))
	require.Zero(t, byY.Count(0))
}

func TestALookUpInARowLoopComparesOnlyItsChunk(t *testing.T) {
	s, keys := newScene(t), 0
	memos := ecs.ManagedOf[memo](s.World) // each comparison of these computes every key
	made := s.fill(t, 4096+5, memos)
	byText := ecs.NewIndex(memos, func(m *memo) string { keys++; return m.Text })
	for e := range ecs.Rows1(s.Query(memos), memos) {
		if e >= made[4096] {
			keys = 0
			byText.Find("")
		}
	}
	require.Equal(t, 5, keys)
	byText.Find("")
	keys = 0
	for range ecs.Rows1(s.Query(memos), memos.ReadOnly()) {
		byText.Find("")
	}
	require.Zero(t, keys)
}
