package main

func Example() {
	run()
	// Output:
	// Entity 2: x=8 y=9
	// Entity 4: x=8 y=9
	// Entity 1: x=16 y=28
	// Entity 5: x=46 y=58
	// Entity 4: x=8
}
