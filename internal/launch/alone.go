//go:build !mpi

package launch

// MPI reports whether the tests were built with -tags mpi.
const MPI = false
