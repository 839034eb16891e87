package prefab

import (
	"cmp"
	"fmt"
	"strings"
	"unsafe"

	"github.com/basalt/basalt/internal/entity"
	"github.com/basalt/basalt/internal/jsontree"
	"github.com/basalt/basalt/internal/jsonvalue"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

// Write returns a live entity and its descendants in the form that Library.ReadEntity takes.
func Write(w *store.World, root entity.Handle) ([]byte, error) {
	out := writer{w: w, tree: treeAt(w, root), relations: relation.All(w), names: namesIn(w)}
	if out.node(root, 0); out.err != nil {
		return nil, out.err
	}
	return append(out.text, '\n'), nil
}

type writer struct {
	tree
	w         *store.World
	relations []*relation.Links
	names     names
	text      []byte
	err       error
}

// maxIndent keeps the text of a deep tree linear in its size.
const maxIndent = 32

// maxWrittenDepth leaves room for the values in what jsontree reads.
const maxWrittenDepth = jsontree.MaxDepth / 5 * 2

func (out *writer) line(depth int) {
	out.text = append(append(out.text, '\n'), strings.Repeat("  ", min(depth, maxIndent))...)
}

// item starts the next item of an object or array, with a key unless that is empty.
func (out *writer) item(depth int, key string) {
	if last := out.text[len(out.text)-1]; last != '{' && last != '[' {
		out.text = append(out.text, ',')
	}
	if out.line(depth); key != "" {
		out.text = append(jsonvalue.AppendString(out.text, key), ": "...)
	}
}

// group writes an object or array under a key, unless fill leaves it empty.
func (out *writer) group(depth int, key, brackets string, fill func()) {
	before := len(out.text)
	out.item(depth, key)
	out.text = append(out.text, brackets[0])
	opened := len(out.text)
	if fill(); len(out.text) == opened {
		out.text = out.text[:before]
		return
	}
	out.line(depth)
	out.text = append(out.text, brackets[1])
}

func (out *writer) value(c *store.Component, p unsafe.Pointer) {
	if text, err := (jsonvalue.Codec{Type: c.Type, Heap: &out.w.Heap}).Append(out.text, p); err != nil {
		out.err = cmp.Or(out.err, err)
	} else {
		out.text = text
	}
}

func (out *writer) name(c *store.Component) string {
	name, err := out.names.shortest(c)
	out.err = cmp.Or(out.err, err)
	return name
}

func (out *writer) node(e entity.Handle, depth int) {
	if depth > 2*maxWrittenDepth {
		out.err = fmt.Errorf("ecs: a tree can be written as JSON up to a depth of %d", maxWrittenDepth)
		return
	}
	ch, row := out.w.Locate(e)
	out.text = append(out.text, '{')
	out.item(depth+1, "name")
	out.text = jsonvalue.AppendString(out.text, e.Text())
	out.group(depth+1, "components", "{}", func() {
		for _, c := range ch.Table.Ordered {
			if c.Builtin() {
				continue
			}
			if out.item(depth+2, out.name(c)); c.Kind == store.Shared {
				out.value(c, c.Data(ch))
			} else {
				out.value(c, c.Value(ch, row))
			}
		}
	})
	out.group(depth+1, "off", "[]", func() {
		for _, c := range ch.Table.Ordered {
			if c.Column(ch).IsOff(row) {
				out.item(depth+2, "")
				out.text = jsonvalue.AppendString(out.text, out.name(c))
			}
		}
	})
	out.group(depth+1, "links", "{}", func() {
		for _, r := range out.relations {
			if r.Degree(e, relation.Out) > 0 {
				out.group(depth+2, out.name(r.Of), "[]", func() { out.links(r, e, depth+3) })
			}
		}
	})
	out.group(depth+1, "children", "[]", func() {
		for child := out.w.Tree.Of(e).First; child != 0 && out.err == nil; child = out.w.Tree.Of(child).Next {
			out.item(depth+2, "")
			out.node(child, depth+2)
		}
	})
	out.line(depth)
	out.text = append(out.text, '}')
}

func (out *writer) links(r *relation.Links, e entity.Handle, depth int) {
	out.eachLink(r, e, func(target entity.Handle, data unsafe.Pointer) {
		if out.item(depth, ""); r.Of.Size == 0 {
			out.text = jsonvalue.AppendString(out.text, target.Text())
			return
		}
		out.text = append(jsonvalue.AppendString(append(out.text, `{"to": `...), target.Text()), `, "data": `...)
		out.value(r.Of, data)
		out.text = append(out.text, '}')
	})
}
