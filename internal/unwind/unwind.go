// Package unwind finishes work that must not be cut short by a panic in users' code.
package unwind

// Each calls step with 0 to n-1, even if some of the calls panic. The first panic
// then goes on, with its stack, and the others are dropped.
func Each(n int, step func(i int)) {
	next := 0
	While(func() bool { return next < n }, func() {
		next++
		step(next - 1)
	})
}

// While is Each for steps that go on as long as more says. One that panics must have made
// some progress.
func While(more func() bool, step func()) {
	run := func() {
		for more() {
			step()
		}
	}
	defer func() {
		for more() {
			IgnorePanic(run)
		}
	}()
	run()
}

// IgnorePanic is for work that is done while an earlier panic is under way.
func IgnorePanic(run func()) {
	defer func() { _ = recover() }()
	run()
}
