package parquet

import (
	"io"
	"reflect"
	"slices"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"

	"github.com/basalt/basalt/ecs/record"
)

// atOnce is the most rows that are converted at a time.
const atOnce = 512

// converter turns one field's values into parquet-go's.
type converter struct {
	record.ColumnInfo
	column int
	values []pq.Value
	narrow [atOnce]uint32
}

// convert returns some rows, until the next call. Numbers go through a page, which makes values much
// faster than a loop can here.
func (c *converter) convert(v record.Values, from, to int) []pq.Value {
	dst := slices.Grow(c.values[:0], to-from)[:to-from]
	switch c.values = dst; c.Kind {
	case reflect.String:
		for i, text := range v.Texts[from:to] {
			dst[i] = pq.ByteArrayValue([]byte(text))
		}
	case reflect.Bool:
		for i, bits := range v.Bits[from:to] {
			dst[i] = pq.BooleanValue(bits != 0)
		}
	case reflect.Float64, reflect.Int64, reflect.Uint64:
		c.fill(pq.Int64Type, encoding.Uint64Values(v.Bits[from:to]))
	default:
		narrow := c.narrow[:to-from]
		for i, bits := range v.Bits[from:to] {
			narrow[i] = uint32(bits)
		}
		c.fill(pq.Int32Type, encoding.Uint32Values(narrow))
	}
	for i := 0; c.Optional && i < len(dst); i++ {
		if dst[i] = dst[i].Level(0, 1, c.column); v.Missing[from+i] {
			dst[i] = pq.NullValue().Level(0, 0, c.column)
		}
	}
	return dst
}

// readColumn undoes convert.
func readColumn(chunk pq.ColumnChunk, f record.ColumnInfo) (v record.Values, err error) {
	reader, buffer := pq.NewColumnChunkValueReader(chunk), make([]pq.Value, 512)
	defer reader.Close()
	for err == nil {
		var n int
		n, err = reader.ReadValues(buffer)
		for _, value := range buffer[:n] {
			if f.Optional {
				v.Missing = append(v.Missing, value.IsNull())
			}
			if f.Kind == reflect.String {
				v.Texts = append(v.Texts, string(value.ByteArray()))
			} else {
				v.Bits = append(v.Bits, value.Uint64()) // the bits of any number
			}
		}
	}
	if err == io.EOF {
		err = nil
	}
	return v, err
}

// fill gives the values only their bits, which is all that a column of floats reads of them.
func (c *converter) fill(t pq.Type, data encoding.Values) {
	_, _ = t.NewPage(c.column, len(c.values), data).Values().ReadValues(c.values) // it ends with io.EOF
}
