// Package replica keeps a copy of what each client can see of a server's world.
//
// Both ends list the same parts: the components, relations and resources that may be sent. A
// [Server] has a [Peer] for each client. After each step, tell the peer which entities are in view
// and call [Peer.Send]. The [Client] takes the packets, and answers with [Client.AppendAck].
//
// Packets may be lost, repeated, late or out of order. The package owns no socket and does no
// cryptography; docs/replication.md says what to run it over, and gives the packet format.
package replica

import "errors"

// A packet that gets one of these errors has changed nothing.
var (
	// ErrCorrupt is wrapped by the error for a packet that is damaged, or is something else.
	ErrCorrupt = errors.New("replica: damaged packet")
	// ErrMismatch is wrapped by the error for a sound packet that is not for this end: it has other
	// parts or another version of the format, or belongs to another [Peer].
	ErrMismatch = errors.New("replica: foreign packet")
)

// ErrTooLarge is wrapped by the error for a view or an update that is past its limit.
var ErrTooLarge = errors.New("replica: too large")

const (
	// MaxUpdate is the most bytes in an update of one entity, or of all the resources.
	MaxUpdate = 1 << 20
	// MaxView is the most entities in a view.
	MaxView = 1 << 20
)
