package demo

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/ecs/inspect"
)

// Inspection is the flags for the inspector.
type Inspection struct {
	Address    string
	Edit, Wait bool
	RewindMiB  uint
}

func (i *Inspection) addFlags(flags *flag.FlagSet) {
	flags.StringVar(&i.Address, "inspect", "", "serve the inspector at this `address`, such as localhost:8080")
	flags.BoolVar(&i.Wait, "wait", false, "with -inspect: pause before the first step and after the last")
	flags.BoolVar(&i.Edit, "edit", false, "with -inspect: let the page change the world")
	flags.UintVar(&i.RewindMiB, "rewind", 0, "with -inspect: keep past steps in this many `MiB`")
}

// Session is an inspector, if the flags asked for one.
type Session struct {
	inspector *inspect.Inspector
	wait      bool
}

// Start prints the URL to open.
func (i Inspection) Start(w *ecs.World, stderr io.Writer) (s Session, err error) {
	if i.Address == "" && i != (Inspection{}) {
		return s, errors.New("-wait, -edit and -rewind need -inspect")
	} else if i.Address == "" {
		return s, nil
	}
	if s.inspector, err = inspect.Serve(w, inspect.Config{Address: i.Address, Edit: i.Edit, Rewind: int64(min(uint64(i.RewindMiB), 1<<40)) << 20}); err == nil {
		s.wait = i.Wait
		fmt.Fprintln(stderr, "inspector:", s.inspector.URL())
	}
	return s, err
}

// Pause waits for the page, if the flags asked for that.
func (s Session) Pause() {
	if s.wait {
		s.inspector.Pause()
	}
}

// Close stops serving.
func (s Session) Close() {
	if s.inspector != nil {
		s.inspector.Close()
	}
}

var commandLine Inspection

// ParseFlags gives a small example, which has no others, the inspector's flags.
func ParseFlags() {
	commandLine.addFlags(flag.CommandLine)
	flag.Parse()
}

// Inspect does for a world what those flags say. Call done before it is closed.
func Inspect(w *ecs.World) (done func()) {
	s, err := commandLine.Start(w, os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	s.Pause()
	return func() {
		s.Pause()
		s.Close()
	}
}
