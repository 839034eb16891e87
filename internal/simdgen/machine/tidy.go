package machine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// placeholder matches {d}, {0}, {12x} and so on.
var placeholder = regexp.MustCompile(`\{(d|\d+)([a-z]?)\}`)

// withoutDead drops the instructions whose results nothing reads.
func withoutDead(code []*Instr) []*Instr {
	read := map[*Reg]bool{}
	for _, in := range slices.Backward(code) {
		if in.effect || read[in.out] {
			read[in.out] = true
			for _, r := range in.In {
				read[r] = true
			}
		}
	}
	return slices.DeleteFunc(code, func(in *Instr) bool { return !in.effect && !read[in.out] })
}

// sinkLoads moves each load down to its first reader, so that it holds a register for less time.
func sinkLoads(code []*Instr) (result []*Instr) {
	var waiting []*Instr
	var emit func(in *Instr)
	emit = func(in *Instr) {
		for _, r := range in.In {
			if i := slices.IndexFunc(waiting, func(load *Instr) bool { return load.out == r }); i >= 0 {
				load := waiting[i]
				waiting = slices.Delete(waiting, i, i+1)
				emit(load)
			}
		}
		result = append(result, in)
	}
	for _, in := range code {
		for len(waiting) > 0 && (in.effect || in.block != waiting[0].block) {
			load := waiting[0]
			waiting = waiting[1:]
			emit(load)
		}
		if in.Loads && !in.effect {
			waiting = append(waiting, in)
		} else {
			emit(in)
		}
	}
	return append(result, waiting...)
}

// memoryOperand returns the index at which r may be in memory, or -1. It may swap the inputs.
func (in *Instr) memoryOperand(r *Reg) int {
	i := slices.Index(in.In, r)
	if in.Memory == nil || slices.Contains(in.In[i+1:], r) {
		return -1
	}
	if in.Swaps && in.Memory != r {
		in.In[0], in.In[1], in.Memory = in.In[1], in.In[0], r
	}
	if in.Memory != r {
		return -1
	}
	return slices.Index(in.In, r)
}

// foldLoads makes a load that has one reader an operand of that reader.
func foldLoads(code []*Instr) []*Instr {
	readers, loads := map[*Reg]int{}, map[*Reg]*Instr{}
	for _, in := range code {
		for _, r := range in.In {
			readers[r]++
		}
	}
	for _, in := range code {
		if in.effect {
			clear(loads) // it may store, or change an address
		} else if in.Source != "" && readers[in.out] == 1 {
			loads[in.out] = in
		}
		for _, r := range in.In {
			if load := loads[r]; load != nil && load.block == in.block && in.fold(load) {
				break
			}
		}
	}
	return withoutDead(code)
}

func (in *Instr) fold(load *Instr) bool {
	at := in.memoryOperand(load.out)
	if at < 0 {
		return false
	}
	operand := placeholder.ReplaceAllStringFunc(load.Source, func(name string) string {
		i, _ := strconv.Atoi(strings.Trim(name, "{}"))
		return fmt.Sprintf("{%d}", len(in.In)+i)
	})
	in.Text = regexp.MustCompile(fmt.Sprintf(`\{%d[a-z]?\}`, at)).ReplaceAllLiteralString(in.Text, operand)
	in.In[at], in.Memory = &Reg{fixed: "unused"}, nil
	in.In = append(in.In, load.In...)
	return true
}

// untie puts a copy before each instruction that overwrites an input.
func untie(code []*Instr) (result []*Instr) {
	for _, in := range code {
		if in.Tied {
			result = append(result, &Instr{In: []*Reg{in.In[0]}, out: in.out, copies: true, block: in.block})
			in.In[0] = in.out
		}
		result = append(result, in)
	}
	return result
}

// coalesce computes a loop variable's next value in the variable itself, where the old one is no longer needed.
func coalesce(code []*Instr) {
	for at, assign := range code {
		if assign.closes == nil {
			continue
		}
		v, next := assign.out, assign.In[0]
		first := slices.IndexFunc(code, func(in *Instr) bool { return in.out == next })
		if first < 0 || next.variable && next.block == assign.closes || !code[first].block.within(assign.closes) ||
			slices.ContainsFunc(code[first+1:at], func(in *Instr) bool { return slices.Contains(in.In, v) }) {
			continue
		}
		for _, in := range code[first:] {
			in.replace(next, v)
		}
	}
}

func (b *block) within(outer *block) bool { return b == outer || b != nil && b.outer.within(outer) }

func (in *Instr) replace(old, r *Reg) {
	for i := range in.In {
		if in.In[i] == old {
			in.In[i] = r
		}
	}
	if in.out == old {
		in.out = r
	}
	if in.Memory == old {
		in.Memory = r
	}
}
