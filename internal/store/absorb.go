package store

// Join spawns the draft's entities in w, in order, so that they get the Upcoming handles,
// or returns an error and spawns none. Their values move over as they are: any
// buffers must be in w's heap. committed is called once nothing can fail, and
// observers run when all have arrived.
func (d Draft) Join(w *World, committed func()) error {
	w.CheckAttached("Import")
	w.tidy()
	homes, err := d.reserveHomes(w)
	if err != nil {
		return err
	}
	committed()
	var arrived []Stretch
	for t := range d.Live.All {
		for _, src := range t.Chunks {
			first, from := len(arrived), 0
			arrived = w.addStretches(arrived, homes[t], src.Len)
			for _, s := range arrived[first:] {
				w.Index.TakeRun(s.Handles(), s.Chunk.slot(s.Start))
				s.fillFrom(src, from)
				from += s.Len
			}
		}
	}
	for _, c := range d.Stateful {
		w.counterpart(c).State.(EntityState).Absorb(c.State)
	}
	w.Tree.forget()
	defer w.announce()
	for _, s := range arrived {
		w.notifyAll(OnAdd, s.Chunk.Table.Ordered, s)
	}
	return nil
}

// reserveHomes makes room in w's table for each of the draft's. It goes by the
// shared values and not by key, since they may have been edited, even into equal ones.
func (d Draft) reserveHomes(w *World) (homes map[*Table]*Table, err error) {
	homes = map[*Table]*Table{}
	rows, spares := map[*Table]int{}, map[*Table]int{}
	var order []*Table
	for t := range d.Live.All {
		values := t.values()
		for i := range values {
			values[i].Of = w.counterpart(values[i].Of)
		}
		home := w.TableOf(values)
		if rows[home] == 0 {
			order, spares[home] = append(order, home), len(home.spares)
		}
		homes[t], rows[home] = home, rows[home]+t.Len()
	}
	for i := 0; i < len(order) && err == nil; i++ {
		err = w.reserveRows(order[i], rows[order[i]])
	}
	if more := d.Index.Live - w.Index.Room(); err == nil && d.Index.Live > 0 && more > 0 {
		err = w.growRecords(len(w.Index.Records) + more)
	}
	for i := 0; i < len(d.Stateful) && err == nil; i++ {
		err = w.counterpart(d.Stateful[i]).State.(EntityState).ReserveAbsorb(d.Stateful[i].State)
	}
	for i := 0; i < len(w.attached) && err != nil; i++ {
		w.attached[i].Unreserve()
	}
	for i := 0; i < len(order) && err != nil; i++ {
		w.releaseSpares(order[i], spares[order[i]])
	}
	return homes, err
}

// fillFrom copies the values and switches of rows of a like table in another world.
func (s Stretch) fillFrom(src *Chunk, from int) {
	for i, c := range s.Chunk.Table.Members {
		other := src.Table.Members[i]
		if c.hasColumn() {
			c.Copy(c.Value(s.Chunk, s.Start), other.Value(src, from), s.Len)
		}
		if col := other.Column(src); col.Off != nil {
			c.markSwitched()
			c.Column(s.Chunk).copyOff(s.Start, col, from, s.Len)
		}
	}
}
