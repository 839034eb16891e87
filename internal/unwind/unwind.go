// Package unwind finishes work that must not be cut short by a panic in users' code.
package unwind

// Each calls step with 0 to n-1, even if some of the calls panic. The first panic
// then goes on, with its stack, and the others are dropped.
func Each(n int, step func(i int)) {
	next := 0
	run := func() {
		for next < n {
			next++
			step(next - 1)
		}
	}
	defer func() {
		for next < n {
			ignorePanic(run)
		}
	}()
	run()
}

func ignorePanic(run func()) {
	defer func() { _ = recover() }()
	run()
}
