package check

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
)

// compare describes the first difference between two outcomes, and is empty if there is none.
func (t *trial) compare(got, want outcome) string {
	switch {
	case fault(got.panic) != "":
		return fault(got.panic) + t.locate(got.panic)
	case got.panic != nil && want.panic == nil:
		return fmt.Sprintf("panics, unlike the reference: %v", got.panic)
	case got.panic == nil && want.panic != nil:
		return fmt.Sprintf("does not panic, but the reference does in row %d: %v", Row, want.panic)
	}
	for i, b := range t.buffers {
		rows := b.rows
		if want.panic != nil && !Done {
			rows = when(!b.shared, min(max(Row, 0), rows))
		}
		if row, cause := b.compare(got.memory[i], want.memory[i], rows); cause != "" {
			if want.panic != nil {
				cause += fmt.Sprintf(", before a panic in row %d", Row)
			}
			return fmt.Sprintf("argument %d%s%s", b.param, cause, t.inputsAt(row))
		}
	}
	for i, result := range want.results {
		if cause := layoutOf(result.Type()).compare(bytesOf(got.results[i]), bytesOf(result), false); cause != "" {
			return fmt.Sprintf("result %d%s", i, cause)
		}
	}
	return ""
}

// compare looks at the margin and the first rows.
func (b *buffer) compare(got, want []byte, rows int) (row int, cause string) {
	if bytes.Equal(got, want) {
		return 0, ""
	}
	size := b.elem.size
	for i := range margin {
		if at := i + when(b.atStart, b.rows*size); got[at] != want[at] {
			return 0, fmt.Sprintf(": a write out of bounds, at byte %d", at-when(!b.atStart, margin))
		}
	}
	for row := range rows {
		got, want := b.data(got)[row*size:][:size], b.data(want)[row*size:][:size]
		// Rows that the loop never reached keep even their NaNs and padding.
		untouched := b.Role == Rows && !b.shared && row > Row
		cause := b.elem.compare(got, want, untouched)
		if cause == "" && (untouched || !b.Loose) {
			cause = b.elem.comparePadding(got, want)
		}
		if cause != "" {
			return row, fmt.Sprintf("[%d]%s", row, cause)
		}
	}
	return 0, ""
}

// compare looks at the scalars of one value. Unless exact, all NaNs are equal.
func (l *layout) compare(got, want []byte, exact bool) string {
	for _, f := range l.leaves {
		if g, w := f.load(got), f.load(want); g != w && (exact || !f.isNaN(g) || !f.isNaN(w)) {
			return fmt.Sprintf("%s is %s (%#x), want %s (%#x)", f.path, f.format(g), g, f.format(w), w)
		}
	}
	return ""
}

func (l *layout) comparePadding(got, want []byte) string {
	at, leaves := 0, l.leaves
	for at < l.size {
		switch {
		case len(leaves) > 0 && leaves[0].offset == at:
			at, leaves = at+leaves[0].size, leaves[1:]
		case got[at] != want[at]:
			return fmt.Sprintf(" has %#x in its padding at byte %d, want %#x", got[at], at, want[at])
		default:
			at++
		}
	}
	return ""
}

// inputsAt lists the values among the arguments, and what the slices held in a row.
func (t *trial) inputsAt(row int) (text string) {
	for i, a := range t.args {
		switch b := a.buffer; {
		case b == nil:
			text += fmt.Sprintf("; argument %d was %s", i, a.layout.format(a.value))
		case b.Role == Rows && row < a.rows:
			text += fmt.Sprintf("; argument %d[%d] was %s", i, row, b.elem.format(b.data(b.initial)[(a.first+row)*b.elem.size:]))
		}
	}
	return text
}

func (l *layout) format(value []byte) string {
	var scalars []string
	for _, f := range l.leaves {
		scalars = append(scalars, f.format(f.load(value)))
	}
	if len(scalars) == 1 {
		return scalars[0]
	}
	return fmt.Sprint(scalars)
}

func (f leaf) isNaN(bits uint64) bool {
	return f.kind == reflect.Float32 && bits&math.MaxInt32 > 0xff<<23 || f.kind == reflect.Float64 && bits&math.MaxInt64 > 0x7ff<<52
}

func (f leaf) format(bits uint64) string {
	switch excess := 64 - 8*f.size; {
	case f.kind == reflect.Float32:
		return fmt.Sprint(math.Float32frombits(uint32(bits)))
	case f.kind == reflect.Float64:
		return fmt.Sprint(math.Float64frombits(bits))
	case reflect.Int <= f.kind && f.kind <= reflect.Int64:
		return fmt.Sprint(int64(bits) << excess >> excess)
	}
	return fmt.Sprint(bits)
}
