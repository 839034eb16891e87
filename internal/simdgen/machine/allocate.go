package machine

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Target is what allocation needs to know of an instruction set.
type Target interface {
	Registers(Class) []string
	Slot(n int) string                                          // as an operand
	Move(class Class, from, to string, load, store bool) string // must leave the flags alone
	View(register string, view byte) string
}

// interval is the stretch of the code in which a register holds its value. An
// instruction reads at twice its index, and writes one later.
type interval struct {
	reg        *Reg
	start, end int
	weight     float64
	copyOf     *Reg
	place      int // in its class
}

// Finish returns the program's lines, and how many slots they use. It is cramped if much
// of its time goes on spills.
func (p *Program) Finish(t Target) (lines []string, slots int, cramped bool) {
	code := untie(foldLoads(sinkLoads(withoutDead(p.current.code))))
	coalesce(code)
	for {
		intervals := intervalsOf(code)
		if slots, spilled := scan(t, intervals); !spilled {
			return render(t, code, intervals), slots, isCramped(code)
		}
		code = p.withSpills(code)
	}
}

func isCramped(code []*Instr) bool {
	var all, spills float64
	for _, in := range code {
		if all += in.block.weight; in.copies && in.out.spilled {
			spills += in.block.weight
		}
	}
	return spills > all/24
}

func intervalsOf(code []*Instr) map[*Reg]*interval {
	for i, in := range slices.Backward(code) {
		for b := in.block; b != nil; b = b.outer {
			b.start, b.end = 2*i, 0
		}
	}
	for i, in := range code {
		for b := in.block; b != nil; b = b.outer {
			b.end = 2*i + 1
		}
	}
	intervals := map[*Reg]*interval{}
	touch := func(r *Reg, in *Instr, at int) {
		if r == nil || r.fixed != "" {
			return
		}
		iv := intervals[r]
		if iv == nil {
			iv = &interval{reg: r, start: at}
			if intervals[r] = iv; in.copies {
				iv.copyOf = in.In[0]
			}
		}
		if iv.end, iv.weight = max(iv.end, at), iv.weight+in.block.weight; in.Memory == r || in.Swaps && in.Memory != nil && r != in.out {
			iv.weight -= in.block.weight / 2
		}
		for b := in.block; b != nil && b.start > iv.start; b = b.outer {
			if b.loop {
				iv.end = max(iv.end, b.end)
			}
		}
	}
	for i, in := range code {
		for _, r := range in.In {
			touch(r, in, 2*i)
		}
		touch(in.out, in, 2*i+1)
	}
	return intervals
}

// density is what it is worth to keep the interval in a register.
func (iv *interval) density() float64 {
	if iv.reg.brief {
		return math.Inf(1)
	}
	return iv.weight / float64(iv.end-iv.start+1)
}

func (r *Reg) home() Class {
	if r.spilled {
		return Slot
	}
	return r.Class
}

// scan gives each interval a place. Where the registers run out, it spills the one that is worth least.
func scan(t Target, intervals map[*Reg]*interval) (slots int, spilled bool) {
	var order []*interval
	for _, iv := range intervals {
		order = append(order, iv)
	}
	slices.SortFunc(order, func(a, b *interval) int { return cmp.Or(a.start-b.start, a.reg.id-b.reg.id) })
	var owners [Slot + 1][]*interval
	for class := range Slot {
		owners[class] = make([]*interval, len(t.Registers(class)))
	}
	for _, iv := range order {
		class := iv.reg.home()
		free := func(owner *interval) bool { return owner == nil || owner.end < iv.start }
		iv.place = slices.IndexFunc(owners[class], free)
		switch hint := intervals[iv.copyOf]; {
		case hint != nil && hint.reg.home() == class && hint.place < len(owners[class]) && hint.place >= 0 && free(owners[class][hint.place]):
			iv.place = hint.place
		case iv.place < 0 && class == Slot:
			iv.place, owners[class] = len(owners[class]), append(owners[class], nil)
		case iv.place < 0:
			victim := slices.MinFunc(append([]*interval{iv}, owners[class]...), func(a, b *interval) int { return cmp.Compare(a.density(), b.density()) })
			if victim.reg.brief {
				panic("machine: an instruction needs more registers than there are")
			}
			if victim.reg.spilled, spilled = true, true; victim == iv {
				continue
			}
			iv.place = victim.place
		}
		owners[class][iv.place] = iv
	}
	return len(owners[Slot]), spilled
}

// withSpills gives a register to each spilled operand that needs one.
func (p *Program) withSpills(code []*Instr) (result []*Instr) {
	for _, in := range code {
		move := func(from, to *Reg) {
			result = append(result, &Instr{In: []*Reg{from}, out: to, copies: true, block: in.block})
		}
		standIn := func(r *Reg) *Reg {
			brief := p.newReg(r.Class, in.block)
			brief.brief = true
			in.replace(r, brief)
			return brief
		}
		out := in.out
		if in.copies && (!out.spilled || !in.In[0].spilled || out == in.In[0]) {
			result = append(result, in)
			continue
		}
		for _, r := range slices.Clone(in.In) {
			if r.spilled && slices.Contains(in.In, r) && (r == out || in.Memory != nil && in.Memory != r && in.Memory.spilled || in.memoryOperand(r) < 0) {
				move(r, standIn(r))
			}
		}
		if result = append(result, in); out != nil && out.spilled && !in.copies {
			if in.out == out {
				standIn(out)
			}
			move(in.out, out)
		}
	}
	return result
}

func render(t Target, code []*Instr, intervals map[*Reg]*interval) (lines []string) {
	name := func(r *Reg) string {
		switch {
		case r.fixed != "":
			return r.fixed
		case r.home() == Slot:
			return t.Slot(intervals[r].place)
		}
		return t.Registers(r.Class)[intervals[r].place]
	}
	for _, in := range code {
		if in.copies {
			if from, to := name(in.In[0]), name(in.out); from != to {
				lines = append(lines, t.Move(in.out.Class, from, to, in.In[0].spilled, in.out.spilled))
			}
		} else if in.Text != "" {
			lines = append(lines, strings.Split(placeholder.ReplaceAllStringFunc(in.Text, func(text string) string {
				operand, view := text[1:len(text)-1], byte(0)
				if last := len(operand) - 1; last > 0 && operand[last] >= 'a' {
					operand, view = operand[:last], operand[last]
				}
				r := in.out
				if i, err := strconv.Atoi(operand); err == nil {
					r = in.In[i]
				}
				if view == 0 || r.home() == Slot {
					return name(r)
				}
				return t.View(name(r), view)
			}), "; ")...)
		}
	}
	return lines
}
