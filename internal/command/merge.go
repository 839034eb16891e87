package command

// Span is what one task of a parallel pass recorded in its lane's buffer.
type Span struct{ Lane, Start, End int }

// Position returns where the next command will start.
func (b *Buffer) Position() int { return len(b.words) }

// Merge moves everything in the lanes to b, in the order of spans.
func (b *Buffer) Merge(lanes []*Buffer, spans []Span) {
	n := 0
	for _, s := range spans {
		n += s.End - s.Start
	}
	words := b.room(n)
	for _, s := range spans {
		words = words[copy(words, lanes[s.Lane].words[s.Start:s.End]):]
	}
	b.commit(n)
	for _, lane := range lanes {
		b.managed = append(b.managed, lane.managed...)
		lane.reset()
	}
}
