// Package spatial finds entities by position, with a uniform grid in two or three
// dimensions that lives off the Go heap.
//
// [Grid.Rebuild] sorts a query's entities into cell order: by cell, with x
// changing fastest, and within a cell in the query's order. Searches give indices
// into that order, for [Grid.Entities], [Grid.Positions] and any [Column].
//
// A grid shows the world as it was at the last Rebuild. It is no part of a
// snapshot or checkpoint: rebuild it in each step that searches it. It is empty
// until the first Rebuild.
//
// Results and their order are the same on every platform and for any number of
// workers. Once the grid is warm, nothing but a few closures allocates on the Go heap.
// Any number of goroutines may search at once, but not during Rebuild, Move or Close.
//
// # Odd positions
//
// A position outside a bounded grid is kept in the nearest cell, and found as any
// other. One outside a periodic grid is wrapped into it. A position with a NaN or
// an infinity comes last in cell order, and no search finds it or is centred on it.
package spatial
