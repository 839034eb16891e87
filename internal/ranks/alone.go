//go:build !mpi

package ranks

import (
	"errors"
	"os"
)

// Run calls main with the job's processes. It returns main's error or panic, or else another process's.
func Run(main func(*Group) error) error {
	if n := os.Getenv("OMPI_COMM_WORLD_SIZE"); n != "" && n != "1" {
		return errors.New("mpirun has started several copies of a program that was built without -tags mpi")
	}
	return Alone().run(main)
}
