package wire

import "github.com/basalt/basalt/internal/store"

// What version 1 of the format had differently. Its names are in names.go.

// lastKindOfVersion1 is that of events.
const lastKindOfVersion1 = 4

// cursorsOfVersion1 reads cursors that are known by their place in the list.
func (d *decoder) cursorsOfVersion1() (list []cursor) {
	n := d.count("a number of cursors", 0, maxSize)
	for turn := range n {
		list = append(list, cursor{store.CursorKey{Turn: turn}, d.count("a cursor", 0, n)})
	}
	return list
}

// globalsOfVersion1 has no bookmarks, and no tags on its sections.
func (d *decoder) globalsOfVersion1() {
	d.draft.SetSteps(d.number())
	d.moment() // the date of the next event, which follows from the steps
	for _, t := range d.types {
		if t.State != nil {
			d.section(t)
		}
	}
}
