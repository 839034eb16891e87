// Package geometry is a second package of the user's.
package geometry

import "example.com/user/geometry/internal/palette"

const Damping = 0.5

type Vec[F float32 | float64] struct{ X, Y F }

func (a Vec[F]) Plus(b Vec[F]) Vec[F] { return Vec[F]{a.X + b.X, a.Y + b.Y} }

func (a *Vec[F]) Damp() { a.X, a.Y = a.X*Damping, a.Y*Damping }

var Steps = [4]Vec[float32]{{X: 1}, {Y: 1}, {X: -1}, {Y: -1}}

var weights = [3]int32{2, 3, 5}

func Weight(kind uint8) int32 { return weights[kind%3] }

type Tile struct{ Shade palette.Shade }

func (t *Tile) Brighten() { t.Shade += palette.Step }
