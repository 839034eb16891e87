// Package parquet lets package record write Parquet files. It is a module of its own, so that only programs
// that use it depend on parquet-go.
package parquet

import (
	"errors"
	"io"
	"reflect"
	"slices"

	pq "github.com/parquet-go/parquet-go"

	"github.com/basalt/basalt/ecs/record"
)

// Format returns the format of uncompressed Parquet files. Each column keeps its type, and a float its bits.
func Format() record.Format { return format{} }

type format struct{}

func (format) Extension() string { return ".parquet" }

// Pages and row groups end at fixed rows, so that the bytes do not depend on how the rows arrive.
const (
	pageRows              = 1 << 13
	groupValues, groupMax = 1 << 21, 1 << 17
	groupText             = 16 << 20
)

func (format) NewWriter(dst io.Writer, fields []record.ColumnInfo) (record.Writer, error) {
	schema := schemaOf(fields)
	options := []pq.WriterOption{schema, pq.CreatedBy("basalt", "1", "record"), pq.PageBufferSize(16 * pageRows), pq.DefaultEncoding(&pq.Plain), pq.WriteBufferSize(0)}
	for _, f := range fields[1:] { // readers skip by the step, and finding the other bounds takes a fifth of the time
		options = append(options, pq.SkipPageBounds(f.Name), pq.SkipPageStatistics(f.Name))
	}
	config, err := pq.NewWriterConfig(options...)
	if err != nil {
		return nil, err
	}
	file := pq.NewGenericWriter[pq.Row](dst, config)
	return &writer{file: file, schema: schema, columns: file.ColumnWriters(), fields: fields, groupRows: max(1, min(groupMax, groupValues/len(fields)))}, nil
}

type writer struct {
	file    *pq.GenericWriter[pq.Row]
	schema  *pq.Schema
	columns []*pq.ColumnWriter
	fields  []record.ColumnInfo

	groupRows  int
	rows, text int // in the open row group
	converter  converter
}

func (w *writer) Write(rows []record.Values) error {
	for from, n := 0, len(rows[0].Bits); from < n; {
		to := w.fit(rows, from, min(n, from+atOnce, from+pageRows-w.rows%pageRows, from+w.groupRows-w.rows))
		w.rows += to - from
		for i, column := range w.columns {
			w.converter.ColumnInfo, w.converter.column = w.fields[i], i
			together := to - from
			if w.fields[i].Kind == reflect.String { // which may fill a page early, and must do so at the same row
				together = 1
			}
			for values := range slices.Chunk(w.converter.convert(rows[i], from, to), together) {
				if _, err := column.WriteRowValues(values); err != nil {
					return err
				}
			}
			if w.rows%pageRows == 0 {
				if err := column.Flush(); err != nil {
					return err
				}
			}
		}
		if from = to; w.rows == w.groupRows || w.text >= groupText {
			w.rows, w.text = 0, 0
			if err := w.file.Flush(); err != nil {
				return err
			}
		}
	}
	return nil
}

// fit counts the text of some rows, and returns where they end if they fill the row group.
func (w *writer) fit(rows []record.Values, from, to int) int {
	var texts [][]string
	for _, v := range rows {
		if len(v.Texts) > 0 {
			texts = append(texts, v.Texts)
		}
	}
	for row := from; row < to && texts != nil; row++ {
		for _, column := range texts {
			w.text += len(column[row])
		}
		if w.text >= groupText {
			return row + 1
		}
	}
	return to
}

func (w *writer) Copy(src *io.SectionReader, limit uint64) (last uint64, err error) {
	file, err := pq.OpenFile(src, src.Size(), pq.SkipPageIndex(true), pq.SkipBloomFilters(true))
	if err != nil {
		return 0, err
	}
	if !pq.EqualNodes(file.Schema(), w.schema) {
		return 0, errors.New("it has other columns")
	}
	for _, group := range file.RowGroups() {
		rows := make([]record.Values, len(w.fields))
		for i, chunk := range group.ColumnChunks() {
			if rows[i], err = readColumn(chunk, w.fields[i]); err != nil {
				return 0, err
			}
		}
		n := 0
		for n < len(rows[0].Bits) && rows[0].Bits[n] <= limit {
			last, n = rows[0].Bits[n], n+1
		}
		all := n == len(rows[0].Bits)
		for i, v := range rows {
			if max(len(v.Bits), len(v.Texts)) < n {
				return 0, errors.New("its columns differ in length")
			}
			rows[i] = record.Values{Bits: v.Bits[:min(n, len(v.Bits))], Texts: v.Texts[:min(n, len(v.Texts))], Missing: v.Missing}
		}
		if err := w.Write(rows); err != nil || !all {
			return last, err
		}
	}
	return last, nil
}

func (w *writer) Close() error { return w.file.Close() }

// ordered is a group whose fields keep their order, where a pq.Group sorts them by name.
type ordered struct {
	pq.Group
	fields []pq.Field
}

func (g ordered) Fields() []pq.Field { return g.fields }

func schemaOf(fields []record.ColumnInfo) *pq.Schema {
	root := ordered{Group: pq.Group{}}
	for _, f := range fields {
		node := pq.String()
		switch f.Kind {
		case reflect.Bool:
			node = pq.Leaf(pq.BooleanType)
		case reflect.Float32:
			node = pq.Leaf(pq.FloatType)
		case reflect.Float64:
			node = pq.Leaf(pq.DoubleType)
		case reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
			node = pq.Int(8 << (f.Kind - reflect.Int8))
		case reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
			node = pq.Uint(8 << (f.Kind - reflect.Uint8))
		}
		if f.Optional {
			node = pq.Optional(node)
		}
		root.Group[f.Name], root.fields = node, append(root.fields, pq.Group{f.Name: node}.Fields()...)
	}
	return pq.NewSchema("table", root)
}
