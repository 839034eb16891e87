package record

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"math"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
)

// CSV returns the format of comma-separated UTF-8 text, with a line of names.
//
// A float has the fewest digits that read back to its bits, or is NaN, inf or -inf. Text is quoted.
// Where a spreadsheet would take it for a formula, or it starts with an apostrophe, one more is put in front.
func CSV() Format { return csvFormat{} }

type csvFormat struct{}

func (csvFormat) Extension() string { return ".csv" }

func (csvFormat) NewWriter(dst io.Writer, fields []ColumnInfo) (Writer, error) {
	w := &csvWriter{dst: dst, fields: fields}
	for _, f := range fields {
		w.header = append(appendText(w.header, f.Name), ',')
	}
	w.header[len(w.header)-1] = '\n'
	_, err := dst.Write(w.header)
	return w, err
}

type csvWriter struct {
	dst    io.Writer
	fields []ColumnInfo
	header []byte
	shares [64][]byte
}

// Write shares the rows among the cores, since finding a float's digits takes most of the time.
func (w *csvWriter) Write(rows []Values) (err error) {
	n := len(rows[0].Bits)
	shares := max(1, min(64, n*len(rows)/8192))
	if shares == 1 || runtime.GOMAXPROCS(0) == 1 {
		w.shares[0] = w.appendRows(w.shares[0][:0], rows, 0, n)
		_, err := w.dst.Write(w.shares[0])
		return err
	}
	var next atomic.Int32
	var all sync.WaitGroup
	turns := make([]sync.Mutex, shares+1) // each is unlocked once the shares before it are written
	for i := range shares {
		turns[i+1].Lock()
	}
	for core := range min(runtime.GOMAXPROCS(0), shares) {
		all.Go(func() {
			for i := int(next.Add(1)) - 1; i < shares; i = int(next.Add(1)) - 1 {
				w.shares[core] = w.appendRows(w.shares[core][:0], rows, i*n/shares, (i+1)*n/shares)
				if turns[i].Lock(); err == nil {
					_, err = w.dst.Write(w.shares[core])
				}
				turns[i+1].Unlock()
			}
		})
	}
	all.Wait()
	return err
}

func (w *csvWriter) appendRows(dst []byte, rows []Values, from, to int) []byte {
	for row := from; row < to; row++ {
		for i := range w.fields {
			switch f, v := &w.fields[i], &rows[i]; {
			case f.Optional && v.Missing[row]:
			case f.Kind == reflect.Float32:
				dst = appendFloat(dst, float64(math.Float32frombits(uint32(v.Bits[row]))), 32)
			case f.Kind == reflect.Float64:
				dst = appendFloat(dst, math.Float64frombits(v.Bits[row]), 64)
			case f.Kind == reflect.String:
				dst = appendText(dst, v.Texts[row])
			case f.Kind == reflect.Bool:
				dst = strconv.AppendBool(dst, v.Bits[row] != 0)
			case f.Kind <= reflect.Int64:
				dst = strconv.AppendInt(dst, int64(v.Bits[row]), 10)
			default:
				dst = strconv.AppendUint(dst, v.Bits[row], 10)
			}
			dst = append(dst, ',')
		}
		dst[len(dst)-1] = '\n'
	}
	return dst
}

func appendFloat(dst []byte, x float64, bits int) []byte {
	switch size := math.Abs(x); {
	case x > math.MaxFloat64:
		return append(dst, "inf"...) // a spreadsheet takes "+Inf" for a formula
	case x < -math.MaxFloat64:
		return append(dst, "-inf"...)
	case size >= 1e15 || size < 1e-5 && size > 0:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	if dst = strconv.AppendFloat(dst, x, 'f', -1, bits); x == math.Trunc(x) {
		dst = append(dst, ".0"...) // or a reader takes the column for integers
	}
	return dst
}

func appendText(dst []byte, text string) []byte {
	dst = append(dst, '"')
	if start := strings.TrimLeftFunc(text, unicode.IsSpace); start != "" && strings.ContainsAny(start[:1], "=+-@'") ||
		text != "" && strings.ContainsAny(text[:1], "\t\r\n") {
		dst = append(dst, '\'')
	}
	return append(append(dst, strings.ReplaceAll(text, `"`, `""`)...), '"')
}

var errForeignCSV = errors.New("it is not as this package wrote it")

func (w *csvWriter) Copy(src *io.SectionReader, limit uint64) (last uint64, err error) {
	size := int(min(src.Size()+1, 1<<18))
	in, out := bufio.NewReaderSize(src, max(size, 32)), bufio.NewWriterSize(w.dst, size)
	header := make([]byte, len(w.header))
	if _, err := io.ReadFull(in, header); err != nil || !bytes.Equal(header, w.header) {
		return 0, errors.Join(errForeignCSV, err)
	}
	for inRow, quotes := false, 0; ; {
		piece, err := in.ReadSlice('\n')
		if err == io.EOF && (inRow || len(piece) > 0) {
			return 0, errForeignCSV
		} else if err == io.EOF {
			return last, out.Flush()
		} else if err != nil && err != bufio.ErrBufferFull {
			return 0, err
		}
		if !inRow {
			step, err := strconv.ParseUint(string(piece[:max(0, bytes.IndexAny(piece, ",\n"))]), 10, 64)
			if err != nil {
				return 0, errForeignCSV
			} else if step > limit {
				return last, out.Flush()
			}
			last = step
		}
		quotes += bytes.Count(piece, []byte{'"'})
		inRow = err != nil || quotes%2 == 1
		if _, err := out.Write(piece); err != nil {
			return 0, err
		}
	}
}

func (w *csvWriter) Close() error { return nil }
