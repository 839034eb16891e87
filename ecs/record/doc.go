// Package record writes a simulation's data to files, as CSV or in another [Format].
//
// A [Table] is a folder. It has a row for each recorded step, or for each entity of a query in those
// steps. Call [Table.Record] after the set-up and after every update, and [Table.Sync] before each
// checkpoint. Then a run that rolls back, or is killed and resumed, writes the same files as one that
// was never disturbed.
//
// Recording only reads the world, and its memory does not grow with the length of the run.
package record
