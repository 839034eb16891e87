//go:build mpi

package ranks

/*
#cgo pkg-config: mpi-c
#include <mpi.h>
#include <stdlib.h>

// MPI's handles are macros, which cgo cannot reach. MPI ends the job at any error of its own.

static MPI_Comm group;

static int start(int *rank, int *size) {
	int level;
	MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
	MPI_Comm_dup(MPI_COMM_WORLD, &group);
	MPI_Comm_rank(group, rank);
	MPI_Comm_size(group, size);
	return level >= MPI_THREAD_SERIALIZED;
}

static void post(void *p, int n, int to, int tag, MPI_Request *r) { MPI_Issend(p, n, MPI_BYTE, to, tag, group, r); }

static int done(int n, MPI_Request *r) {
	int all;
	MPI_Testall(n, r, &all, MPI_STATUSES_IGNORE);
	return all;
}

static int waiting(int tag, int *from) {
	int any, n = 0;
	MPI_Status status;
	MPI_Iprobe(MPI_ANY_SOURCE, tag, group, &any, &status);
	if (any) {
		*from = status.MPI_SOURCE;
		MPI_Get_count(&status, MPI_BYTE, &n);
	}
	return n;
}

static void receive(void *p, int n, int from, int tag) { MPI_Recv(p, n, MPI_BYTE, from, tag, group, MPI_STATUS_IGNORE); }
static void vote(void *votes, MPI_Request *r) { MPI_Iallreduce(MPI_IN_PLACE, votes, 3, MPI_INT64_T, MPI_MAX, group, r); }
static void gatherSizes(int own, int *all) { MPI_Allgather(&own, 1, MPI_INT, all, 1, MPI_INT, group); }

static void gather(void *own, int n, void *all, int *sizes, int *starts) {
	MPI_Allgatherv(own, n, MPI_BYTE, all, sizes, starts, MPI_BYTE, group);
}

static void stop(void) { MPI_Abort(MPI_COMM_WORLD, 1); }
*/
import "C"

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"
	"unsafe"
)

var (
	job      *Group // while the outermost Run lasts
	finished bool
)

// Run calls main with the job's processes. It returns main's error or panic, or else another process's.
func Run(main func(*Group) error) error {
	if job != nil {
		return Catch(func() error { return main(job) })
	} else if finished {
		return errors.New("a process can start MPI only once: put all of the program's work inside one cluster.Run")
	}
	runtime.LockOSThread() // MPI ends on the thread that started it
	defer runtime.UnlockOSThread()
	var rank, size C.int
	m := new(mpi)
	if C.start(&rank, &size) == 0 {
		m.abort(errors.New("this MPI does not allow calls from several threads"))
	}
	job = &Group{Rank: int(rank), Size: int(size), transport: m}
	m.size = job.Size
	err := job.run(main)
	C.MPI_Finalize()
	job, finished = nil, true
	return err
}

type mpi struct{ size, rounds int }

// piece keeps counts within a C int.
const piece = 1 << 30

// exchange needs no word on who will send. A process votes once its messages have been received, and goes on
// receiving until all have voted. Alternate rounds have different tags, as one may start before the last has ended.
func (m *mpi) exchange(out, in [][]byte, v *votes, deadline time.Time) bool {
	m.rounds++
	tag := C.int(m.rounds % 2)
	var pins runtime.Pinner // MPI keeps these pointers between calls
	defer pins.Unpin()
	sends := make([]C.MPI_Request, 0, 8)
	for to, message := range out {
		for part := range slices.Chunk(message, piece) {
			pins.Pin(&part[0])
			var request C.MPI_Request
			C.post(unsafe.Pointer(&part[0]), C.int(len(part)), C.int(to), tag, &request)
			sends = append(sends, request)
		}
	}
	pins.Pin(v)
	var ballot C.MPI_Request
	var from C.int
	for voted, active := false, time.Now(); ; {
		if n := int(C.waiting(tag, &from)); n > 0 {
			old := len(in[from])
			in[from] = slices.Grow(in[from], n)[:old+n]
			C.receive(unsafe.Pointer(&in[from][old]), C.int(n), from, tag)
			active = time.Now()
		} else if voted && C.done(1, &ballot) != 0 {
			return true
		} else if !voted && C.done(C.int(len(sends)), unsafe.SliceData(sends)) != 0 {
			C.vote(unsafe.Pointer(v), &ballot)
			voted = true
		} else if now := time.Now(); !deadline.IsZero() && now.After(deadline) {
			return false
		} else if idle := now.Sub(active); voted && idle > time.Millisecond {
			time.Sleep(min(idle/16, time.Millisecond)) // leave the core to whoever is being waited for
		}
	}
}

func (m *mpi) gather(own []byte) [][]byte {
	sizes, starts, total := make([]C.int, m.size), make([]C.int, m.size), 0
	C.gatherSizes(C.int(min(len(own), piece+1)), &sizes[0])
	for rank, size := range sizes {
		starts[rank], total = C.int(total), total+int(size)
		if total > piece {
			m.abort(errors.New("the processes have over 1 GiB to share with each other"))
		}
	}
	data, all := make([]byte, total+1), make([][]byte, m.size)
	C.gather(unsafe.Pointer(unsafe.SliceData(own)), C.int(len(own)), unsafe.Pointer(&data[0]), &sizes[0], &starts[0])
	for rank := range all {
		all[rank] = data[starts[rank]:][:sizes[rank]]
	}
	return all
}

func (*mpi) abort(cause error) {
	fmt.Fprintln(os.Stderr, cause)
	C.stop()
	os.Exit(1)
}
