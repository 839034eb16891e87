package record

import (
	"io"
	"reflect"
)

// Format is a kind of file. The module ecs/record/parquet has one besides [CSV].
type Format interface {
	// Extension ends the names of the files, as in ".csv".
	Extension() string
	// NewWriter starts a file. The first field is the step, a uint64 that never falls from row to row
	// within a table.
	NewWriter(dst io.Writer, fields []ColumnInfo) (Writer, error)
}

// Writer writes one file. The same rows must give the same bytes, however they are split among the calls.
type Writer interface {
	// Write adds rows. It has a Values for each field, all of one length, and must not keep them.
	Write(rows []Values) error
	// Copy adds the rows of a file with the same fields, up to the first whose step is past a limit.
	// It returns the step of the last that it added, or 0.
	Copy(src *io.SectionReader, limit uint64) (last uint64, err error)
	// Close ends the file, and does not close what it is written to.
	Close() error
}

// ColumnInfo describes a column of a file.
type ColumnInfo struct {
	Name string
	// Kind is Bool, String, Float32, Float64, or an integer kind of a fixed size.
	Kind reflect.Kind
	// Optional means that a row may have no value.
	Optional bool
}

// Values holds one field of some rows.
type Values struct {
	// Bits has the numbers: a float's bits, an integer converted to uint64, or 0 and 1 for a bool.
	Bits []uint64
	// Texts is used instead for a String. Each is valid UTF-8.
	Texts []string
	// Missing marks the rows that have no value, if the field is Optional.
	Missing []bool
}
