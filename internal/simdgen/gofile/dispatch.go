package gofile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/masking"
	"github.com/basalt/basalt/internal/simdgen/num"
	"github.com/basalt/basalt/internal/simdgen/ssa"
)

// twinRows is how many rows the twin does when the assembly gives up a step. No fewer are offered to it.
const twinRows = 8

// leastRows is where a call into assembly starts to pay.
func (k *kernel) leastRows() int {
	switch {
	case k.step.Loops:
		return twinRows
	case slices.ContainsFunc(k.step.Inputs, func(in masking.Input) bool { return in.Carry != nil }) && k.step.Cost < 64:
		return 4 * twinRows
	case k.step.Cost < 64:
		return 2 * twinRows
	}
	return twinRows
}

// piece is the most rows in a call, since the garbage collector must wait for assembly to return.
func (k *kernel) piece() int {
	if k.step.Loops {
		return 256
	}
	return 256 * min(64, 1+(1<<13)/(k.step.Cost+1))
}

// rows writes the kernel's loop: the assembly does what it can, and the twin the rest.
func (k *kernel) rows(s *flat.Rows) {
	i, to, stop, args := s.Row.Name, k.expr(s.To), k.names.Local("stop"), k.names.Local("args")
	k.printf("for %s := %s; %[1]s < %[3]s; {\n%[4]s := %[3]s", i, k.loose(s.From), to, stop)
	k.printf("if %s {", strings.Join(append([]string{fmt.Sprintf("%s-%s >= %d && %s.Lanes() != 0", stop, i, k.leastRows(), k.runtime())}, k.nilChecks()...), " && "))
	for inner := range flat.All(s.Body...) {
		// The assembly runs only if it writes nothing that these lead to, so it needs no copy.
		if c, ok := inner.(*flat.Copy); ok {
			k.printf("%s := %s\n_ = %[1]s", c.Ref.Go, c.From)
		}
	}
	k.printf("var %s %s", args, k.argsType)
	for n, in := range k.step.Inputs {
		k.fill(args+"."+k.fields[n], in)
	}
	for n, ref := range k.watchedRefs() {
		k.printf("%s.ref%d = %s.One(%s%s)", args, n, k.runtime(), map[bool]string{false: "&"}[ref.Pointer], ref.Go)
	}
	k.printf("%s, %s = %s.run(%[1]s, %[2]s)", i, stop, args)
	for n, in := range k.step.Inputs {
		if in.Carry != nil && in.Carry.Op != "" {
			k.merge(args+"."+k.fields[n], in.Carry)
		}
	}
	k.printf("}\nfor %s < %s {", i, stop)
	if k.statements(s.Body); !flat.Ends(s.Body) {
		k.printf("%s++", i)
	}
	k.printf("}\n}")
}

// nilChecks keep a pointer that the loop may never follow from being followed here.
func (k *kernel) nilChecks() (checks []string) {
	var check func(*flat.Ref)
	check = func(r *flat.Ref) {
		if r != nil && r.Of == nil {
			if check(r.Via); r.Pointer && !r.Copied && !slices.Contains(checks, r.Go+" != nil") {
				checks = append(checks, r.Go+" != nil")
			}
		}
	}
	for _, r := range k.step.Refs {
		check(r)
	}
	for _, s := range k.step.Spans() {
		check(s.Memory.Via)
	}
	for s := range flat.All(k.Loop.Body...) {
		if c, ok := s.(*flat.Copy); ok {
			check(c.Ref)
		}
	}
	return checks
}

// watchedRefs are copied before the loop, so they must not be in what it writes.
func (k *kernel) watchedRefs() []*flat.Ref {
	if slices.ContainsFunc(k.step.Spans(), func(s *masking.Span) bool { return s.Written }) {
		return k.step.Refs
	}
	return nil
}

func (k *kernel) fill(field string, in masking.Input) {
	switch c := in.Carry; {
	case in.Span != nil:
		k.printf("%s = %s.Slice(%s%s)", field, k.runtime(), in.Span.Memory.Go, map[bool]string{true: "[:]"}[in.Span.Memory.Array])
	case in.Value != nil:
		k.printf("%s = %s", field, k.expr(in.Value))
	case c.Op == "", c.Op == num.Add && !c.Lane.Float():
	case c.Op == num.Add:
		k.printf("%s[0] = %s", field, c.Var.Name)
	case c.Var.Kind == num.Bool:
		k.printf("for %s := range %s {\nif %s {\n%[2]s[%[1]s] = 1\n}\n}", k.names.Local("lane"), field, c.Var.Name)
	default:
		k.printf("for %s := range %s {\n%[2]s[%[1]s] = %[3]v(%[4]s)\n}", k.names.Local("lane"), field, c.Lane, c.Var.Name)
	}
}

func (k *kernel) merge(field string, c *masking.Carry) {
	if c.Op == num.Add && c.Lane.Float() {
		k.printf("%s = %s[0]", c.Var.Name, field)
		return
	}
	lane := k.names.Local("lane")
	v, part := c.Var.Name, fmt.Sprintf("%v(%s)", c.Var.Kind, lane)
	k.printf("for _, %s := range &%s {", lane, field)
	switch {
	case c.Var.Kind == num.Bool:
		k.printf("%s = %[1]s %[2]s%[2]s %[3]s == 1", v, c.Op, lane)
	case c.Op == ssa.Least || c.Op == ssa.Most:
		k.printf("if %s %s %s {\n%[3]s = %[1]s\n}", lane, map[num.Op]string{ssa.Least: "<", ssa.Most: ">"}[c.Op], v)
	case c.Op == num.Min || c.Op == num.Max:
		k.printf("%s = %s(%[1]s, %[3]s)", v, c.Op, part)
	default:
		k.printf("%s %s= %s", v, c.Op, part)
	}
	k.printf("}")
}

var lastWord = regexp.MustCompile(`\pL[\pL\d_]*`)

// nameFields gives each input a field that says what it holds.
func (k *kernel) nameFields() {
	for n, in := range k.step.Inputs {
		var text string
		switch field, ok := in.Value.(*flat.Field); {
		case in.Span != nil:
			text = in.Span.Memory.Go
		case in.Carry != nil:
			text = in.Carry.Var.Name
		case ok:
			text = field.Go
		default:
			text = k.expr(in.Value)
		}
		words := lastWord.FindAllString("in "+text, -1)
		k.fields = append(k.fields, fmt.Sprintf("%s_%d", words[len(words)-1], n))
	}
}

// arguments declares what the assembly is given.
func (k *kernel) arguments() {
	k.printf("\n// %s is laid out as the assembly reads it.\ntype %[1]s struct {", k.argsType)
	for n, in := range k.step.Inputs {
		switch {
		case in.Span != nil:
			k.printf("%s %s.Span", k.fields[n], k.runtime())
		case in.Carry != nil:
			k.printf("%s [%d]%v", k.fields[n], masking.MaxLanes, in.Carry.Lane)
		default:
			k.printf("%s %v", k.fields[n], in.Value.Type())
		}
	}
	for n := range k.watchedRefs() {
		k.printf("ref%d %s.Span", n, k.runtime())
	}
	k.printf("}")
}

// run writes the method that calls the assembly if that is safe.
func (k *kernel) run() {
	a, from, to, end, done := k.names.Local("a"), k.names.Local("from"), k.names.Local("to"), k.names.Local("end"), k.names.Local("done")
	names, limits := map[*masking.Span]string{}, []string{to, fmt.Sprintf("%s+%d", from, k.piece())}
	for n, in := range k.step.Inputs {
		if in.Span != nil {
			if names[in.Span] = a + "." + k.fields[n]; in.Span.Limits {
				limits = append(limits, names[in.Span]+".Len()")
			}
		}
	}
	k.printf("\n// run returns the first row that the assembly has not done, and where Go should stop to offer it more.")
	k.printf("func (%s *%s) run(%s, %s int) (int, int) {", a, k.argsType, from, to)
	k.printf("if %s {\nreturn %s, %s\n}", strings.Join(append(k.overlaps(a, names), fmt.Sprintf("uint64(%s) > %#x", to, uint64(ssa.MaxRow))), " ||\n"), from, to)
	if k.step.Aligned {
		k.printf("if %s < 0 || %[1]s%%16 != 0 {\nreturn %[1]s, min(%[2]s, %[1]s|15+1)\n}", from, to)
	} else {
		k.printf("if %s < 0 {\nreturn %[1]s, 0\n}", from)
	}
	k.printf("%s := min(%s)\n%s := %s(%s, %s, %[1]s, %[7]s.Lanes())", end, strings.Join(limits, ", "), done, k.routine, a, from, k.runtime())
	for _, s := range k.step.Spans() {
		switch {
		case s.Written:
			k.printf("%s.Wrote(%s, %s)", names[s], from, done)
		case s.Elsewhere:
			k.printf("%s.Read(0, %[1]s.Len())", names[s])
		case s.AtRow:
			k.printf("%s.Read(%s, %s)", names[s], from, done)
		}
	}
	k.printf("if %s == %s && %[1]s > %[3]s {\nreturn %[1]s, %[1]s\n}\nreturn %[1]s, min(%[4]s, %[1]s+%[5]d)\n}", done, end, from, to, twinRows)
}

func (k *kernel) overlaps(a string, names map[*masking.Span]string) (tests []string) {
	spans := k.step.Spans()
	for i, written := range spans {
		if !written.Written {
			continue
		}
		for j, other := range spans {
			if (other.AtRow || other.Elsewhere) && (j > i || !other.Written) {
				tests = append(tests, fmt.Sprintf("%s.%s(%s)", names[written], map[bool]string{false: "Overlaps", true: "Straddles"}[k.step.InPlace(written, other)], names[other]))
			}
		}
		for n := range k.watchedRefs() {
			tests = append(tests, fmt.Sprintf("%s.Overlaps(%s.ref%d)", names[written], a, n))
		}
	}
	return tests
}
