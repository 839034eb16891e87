// Package arena hands out aligned blocks of memory that the garbage collector
// neither scans nor counts.
//
// A block must not hold Go pointers, and lives until it is freed or its arena
// is closed. Nothing is freed automatically. GOMEMLIMIT and heap profiles do
// not see this memory: use a budget and [Arena.Stats].
//
// Addresses are never unmapped. A slice kept after [Arena.Free] or
// [Arena.Close] cannot fault and cannot reach the allocator's own records, but
// it may show, or overwrite, a later block of any arena. With -tags
// basalt_debug, freed memory is filled with 0xFF, which is NaN as a float,
// until its pages go back to the operating system.
//
// Blocks of up to 1 MiB are cut from slabs, which grow from 64 KiB to 64 MiB.
// A larger block has a mapping of its own. On Linux an arena asks for huge pages
// once a part-filled one is little beside its blocks, which for pages of 2 MiB is
// from 8 MiB on; up to four arenas at a time get them from 576 KiB. Under the race
// detector and on WebAssembly, the memory comes from the Go heap.
package arena
