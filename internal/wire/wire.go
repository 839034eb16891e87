// Package wire turns a world into bytes and back: checkpoints, deltas and exports,
// which are one format, specified in docs/format.md.
//
// Input is decoded into a draft and checked there, so that the real world
// changes only once nothing can fail. Inside the package, an error unwinds the
// encoder or decoder as a panic of the type failure.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
)

var (
	// ErrCorrupt is wrapped by the error for input that breaks the format.
	ErrCorrupt = errors.New("ecs: the data is damaged, cut short or not Basalt's")
	// ErrWrongBase refuses a delta that starts from another state.
	ErrWrongBase = errors.New("ecs: the delta starts from another state than this world's")
)

const (
	magic   = "BASALT"
	version = 2

	// maxBlock bounds a frame, and one column of a piece of several rows.
	maxBlock = 1 << 20
)

var le = binary.LittleEndian

// form is what a message holds.
type form byte

const (
	checkpoint form = 'C'
	delta      form = 'D'
	export     form = 'E'
)

var formNames = map[form]string{
	checkpoint: "a checkpoint, for Load",
	delta:      "a delta, for ApplyDelta",
	export:     "an export, for Import",
}

type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func fail(format string, args ...any) { check(fmt.Errorf("ecs: "+format, args...)) }

func corrupt(format string, args ...any) {
	check(fmt.Errorf("%w: %w", ErrCorrupt, fmt.Errorf(format, args...)))
}

// try returns the failure of fn. A callback's own panic goes on.
func try(fn func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case failure:
			err = r.error
		default:
			panic(r)
		}
	}()
	fn()
	return nil
}
