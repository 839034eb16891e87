package parquet

import (
	"io"
	"math"
	"reflect"

	pq "github.com/parquet-go/parquet-go"

	"github.com/basalt/basalt/ecs/record"
)

func appendValues(dst []pq.Value, column int, f record.Field, v record.Values, from, to int) []pq.Value {
	switch f.Kind {
	case reflect.String:
		for _, text := range v.Texts[from:to] {
			dst = append(dst, pq.ByteArrayValue([]byte(text)))
		}
	case reflect.Bool:
		for _, bits := range v.Bits[from:to] {
			dst = append(dst, pq.BooleanValue(bits != 0))
		}
	case reflect.Float32:
		for _, bits := range v.Bits[from:to] {
			dst = append(dst, pq.FloatValue(math.Float32frombits(uint32(bits))))
		}
	case reflect.Float64:
		for _, bits := range v.Bits[from:to] {
			dst = append(dst, pq.DoubleValue(math.Float64frombits(bits)))
		}
	case reflect.Int64, reflect.Uint64:
		for _, bits := range v.Bits[from:to] {
			dst = append(dst, pq.Int64Value(int64(bits)))
		}
	default:
		for _, bits := range v.Bits[from:to] {
			dst = append(dst, pq.Int32Value(int32(bits)))
		}
	}
	for i := 0; f.Optional && i < len(dst); i++ {
		if dst[i] = dst[i].Level(0, 1, column); v.Missing[from+i] {
			dst[i] = pq.NullValue().Level(0, 0, column)
		}
	}
	return dst
}

// readColumn undoes appendValues.
func readColumn(chunk pq.ColumnChunk, f record.Field) (v record.Values, err error) {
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
