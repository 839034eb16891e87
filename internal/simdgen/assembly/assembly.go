// Package assembly writes the .s files for a list of loops.
package assembly

import (
	"fmt"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/machine"
	"github.com/basalt/basalt/internal/simdgen/neon"
	"github.com/basalt/basalt/internal/simdgen/ssa"
	"github.com/basalt/basalt/internal/simdgen/vector"
	"github.com/basalt/basalt/internal/simdgen/x86"
)

// Routine is func(args *T, from, to, lanes int) int. It does whole steps from row
// "from", and returns the first row that it has not done.
type Routine struct {
	Name string
	Step *ssa.Func

	// Copies lists, for a set with so many lanes, how many vectors a step may take. The first that
	// fits the registers runs, and then the last. With none, AVX-512 leaves all rows to AVX2.
	Copies func(lanes int) []int
}

// leastFrame is large enough that the assembler adds a stack check, which is where the runtime can stop the goroutine.
const leastFrame = 144

type file struct {
	data  machine.Data
	text  strings.Builder
	slots int
	label int
}

// AMD64 returns a file's text after its header.
func AMD64(routines []Routine) string {
	var f file
	for _, r := range routines {
		f.slots, f.label = 0, 0
		set := func(lanes int) []string {
			return f.loops(r, lanes, func(p *machine.Program) vector.Target { return x86.New(p, &f.data, lanes) })
		}
		wide, narrow := set(x86.AVX512), set(x86.AVX2)
		frame, lines := x86.Function(wide, narrow, f.slots)
		f.function(r.Name, frame, lines)
	}
	return f.String()
}

// ARM64 returns a file's text after its header.
func ARM64(routines []Routine) string {
	var f file
	for _, r := range routines {
		f.slots, f.label = 0, 0
		loops := f.loops(r, neon.Lanes, func(p *machine.Program) vector.Target { return neon.New(p, &f.data) })
		frame, lines := neon.Function(loops, f.slots)
		f.function(r.Name, frame, lines)
	}
	return f.String()
}

func (f *file) loops(r Routine, lanes int, target func(*machine.Program) vector.Target) (all []string) {
	choices := r.Copies(lanes)
	for i, copies := range choices {
		last := i == len(choices)-1
		if !last && all != nil {
			continue
		}
		p := machine.NewProgram(&f.label)
		t := target(p)
		vector.Lower(r.Step, p, t, copies)
		if lines, slots, cramped := p.Finish(t); last || !cramped {
			all, f.slots = append(all, lines...), max(f.slots, slots)
		}
	}
	return all
}

func (f *file) function(name string, frame int, lines []string) {
	fmt.Fprintf(&f.text, "\nTEXT ·%s(SB), 0, $%d-40\n", name, max(frame, leastFrame))
	for _, line := range lines {
		if !strings.HasSuffix(line, ":") {
			f.text.WriteByte('\t')
		}
		f.text.WriteString(line + "\n")
	}
}

func (f *file) String() string {
	text := "#include \"textflag.h\"\n" + f.text.String()
	if data := f.data.String(); data != "" {
		text += "\n" + data
	}
	return text
}
