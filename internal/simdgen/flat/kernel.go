package flat

// Kernel is one marked function. Its strings are Go source.
type Kernel struct {
	Name, Source     string // of the generated function and the marked one
	Receiver, Method string // the receiver's declaration and type, if there is one
	Params, Results  string
	Type             string // of the marked function, with any receiver as its first parameter
	At               Site

	Body []Stmt
	Loop *Rows // somewhere in Body, or nil if it is never reached

	// These statements compile only while the types are as Body assumes.
	// The second kind holds on 64-bit platforms only.
	TypeChecks, LayoutChecks []string
}
