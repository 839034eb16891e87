package store

// Kind is a role that a Go type can have in a world. The three that tables hold are
// here. Any other keeps its values in a State, in a package of its own.
type Kind struct {
	// Code stands for the kind in files and checksums, so it never changes.
	Code int
	// Noun and Registrar are for messages: what a value is called, and the call that
	// gives its handle.
	Noun, Registrar string
	// Lifecycle means that values may hold pointers, and that Init, Clone and Destroy apply.
	Lifecycle bool
	// EveryChunk means that the type has an entry for each chunk of the world.
	EveryChunk bool
	// New returns the empty State of a type.
	New func(c *Component) State
}

var (
	// PerEntity values lie in a column, unless the type has no size.
	PerEntity = &Kind{Code: 0, Noun: "component", Registrar: "ComponentOf or ManagedOf", Lifecycle: true}
	// Shared values lie in a Group of tables.
	Shared = &Kind{Code: 1, Noun: "shared component", Registrar: "SharedOf"}
	// PerChunk values are made on first use, one for each chunk.
	PerChunk = &Kind{Code: 2, Noun: "chunk value", Registrar: "ChunkValueOf", EveryChunk: true}
)

func (k *Kind) String() string { return k.Noun }

// InTables reports whether a type of this kind can be a member of a table.
func (k *Kind) InTables() bool { return k == PerEntity || k == Shared }
