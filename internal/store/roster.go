package store

import "slices"

// Entry is a table's place in a Roster, good until the table is next empty.
type Entry struct {
	Table *Table
	Rank  uint64
}

// Lapsed reports whether the table has been empty since.
func (e Entry) Lapsed() bool { return e.Table.Rank != e.Rank }

// Roster lists tables that have rows, by rank. Tables join at the end, so a
// query catches up by reading the entries past the last rank that it saw.
type Roster struct {
	Entries []Entry
	// Version changes whenever a table joins or leaves.
	Version uint64
	lapsed  int
}

// All yields the live tables in order.
func (r *Roster) All(yield func(*Table) bool) {
	for _, e := range r.Entries {
		if !e.Lapsed() && !yield(e.Table) {
			return
		}
	}
}

// Since returns the entries with a higher rank than the given one.
func (r *Roster) Since(rank uint64) []Entry {
	i := len(r.Entries)
	for i > 0 && r.Entries[i-1].Rank > rank {
		i--
	}
	return r.Entries[i:]
}

func (r *Roster) join(t *Table) {
	if n := len(r.Entries) - 1; r.lapsed > 0 && r.Entries[n].Lapsed() {
		r.Entries, r.lapsed = r.Entries[:n], r.lapsed-1
	}
	if r.lapsed > 8+len(r.Entries)/2 {
		r.Entries, r.lapsed = slices.DeleteFunc(r.Entries, Entry.Lapsed), 0
	}
	r.Entries = append(r.Entries, Entry{t, t.Rank})
	r.Version++
}

// leave moves no entry, so a loop over them may empty tables.
func (r *Roster) leave() {
	r.lapsed++
	r.Version++
}

func (w *World) enrol(t *Table) {
	w.ranks++
	t.Rank = w.ranks
	w.Live.join(t)
	for _, g := range t.Groups {
		g.Live.join(t)
	}
}

func (w *World) withdraw(t *Table) {
	t.Rank = 0
	w.Live.leave()
	for _, g := range t.Groups {
		g.Live.leave()
	}
}

func (r *Roster) shrink() {
	r.Entries, r.lapsed = slices.Clone(slices.DeleteFunc(r.Entries, Entry.Lapsed)), 0
}
