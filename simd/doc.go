// Package simd does arithmetic on whole slices of your own types, with AVX2,
// AVX-512 or NEON where the CPU has it and in pure Go elsewhere. It also has maths
// and random numbers that are the same on every platform. To compile loops of your
// own, see the command simd/simdgen.
//
// # Element types
//
// A kernel takes slices of any type whose lanes are all float32 or all float64:
// a number, a struct with any field names, an array, or a nest of those. Its
// slices may be of different types, with the same kind and number of lanes. A
// value per axis, such as gravity or a box corner, is one element of 1 to 4
// lanes. A float64 argument is first rounded to the lane type.
//
// # Results
//
// Every path and every platform gives the same bits, except for which NaN a NaN
// is. A row's result does not depend on its place in the slice, so it does not
// matter how a column is cut into chunks; [Sum] is the one exception.
//
// # Misuse
//
// Slices may be empty and need no special alignment. A kernel panics, before it
// reads or writes anything, if an element type does not suit it, if lengths
// differ, or if an output overlaps another slice. An output may be exactly the
// same memory as an input, which works in place.
//
// No kernel allocates, and none holds up the garbage collector for long.
package simd
