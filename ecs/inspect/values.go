package inspect

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strconv"

	"github.com/basalt/basalt/ecs"
	"github.com/basalt/basalt/internal/leaves"
	"github.com/basalt/basalt/layout"
)

// Values are shown and edited through their JSON, which every type has.

const maxShown, maxFields, maxText = 1 << 18, 200, 2000

var errTooLarge = errors.New("it is too large to show")

func jsonOf(w *ecs.World, r ecs.Raw, e ecs.Entity) ([]byte, error) {
	size, value := r.Layout().Size, r.Bytes(e)
	for _, l := range leavesOf(r.Layout()) {
		if !l.Fixed() && value != nil {
			size += len(contentIn(w, value, &l))
		}
	}
	if size > maxShown {
		return nil, errTooLarge
	}
	return jsonBy(r.Layout(), func() ([]byte, error) { return r.JSON(e) })
}

// jsonBy calls write, and outlives a panic in it.
func jsonBy(l *layout.Type, write func() ([]byte, error)) (text []byte, err error) {
	if l.Size > maxShown {
		return nil, errTooLarge
	}
	err = guarded(func() (err error) { text, err = write(); return err })
	if len(text) > maxShown && l.CheckPointerFree() != nil {
		return nil, errTooLarge
	}
	return text, err
}

// field is a part of a value that is shown on a line: a number, a text, or a list of those.
type field struct {
	Path, Text  string
	Quoted, Cut bool
	start, end  int
}

// part is a member of a JSON object, or an item of an array.
type part struct {
	name       string
	start, end int
}

func partsOf(value []byte) iter.Seq[part] {
	return func(yield func(part) bool) {
		d := json.NewDecoder(bytes.NewReader(value))
		_, err := d.Token()
		for i := 0; err == nil && d.More(); i++ {
			name, text := "["+strconv.Itoa(i)+"]", json.RawMessage(nil)
			if value[0] == '{' {
				key, _ := d.Token()
				name, _ = key.(string)
			}
			if err = d.Decode(&text); err == nil && !yield(part{name, int(d.InputOffset()) - len(text), int(d.InputOffset())}) {
				return
			}
		}
	}
}

// fieldsOf takes valid JSON apart.
func fieldsOf(text []byte) (fields []field) {
	var walk func(path string, start, end int)
	walk = func(path string, start, end int) {
		value := text[start:end]
		inner := bytes.TrimSpace(value[min(1, len(value)-1):])
		if len(path) > maxText || value[0] != '{' && (value[0] != '[' || inner[0] != '{' && inner[0] != '[') {
			f := field{Path: path, Text: string(value), start: start, end: end}
			f.Quoted = value[0] == '"' && json.Unmarshal(value, &f.Text) == nil
			f.Text, f.Cut = brief(f.Text, maxText), len(f.Text) > maxText
			fields = append(fields, f)
			return
		}
		for p := range partsOf(value) {
			if walk(leaves.Join(path, p.name), start+p.start, start+p.end); len(fields) > maxFields {
				break
			}
		}
	}
	if len(text) > 0 {
		walk("", 0, len(text))
	}
	return fields
}

// value is a component or a resource as the page shows it.
type value struct {
	Name    string
	Fields  []field
	Problem string
}

func valueOf(name string, text []byte, err error) value {
	v := value{Name: name, Fields: fieldsOf(text)}
	if err != nil {
		v.Problem = err.Error()
	} else if len(v.Fields) > maxFields {
		v.Fields, v.Problem = v.Fields[:maxFields], fmt.Sprintf("only the first %d fields are shown", maxFields)
	}
	return v
}

// setField puts what a user has typed in the place of one field of a value.
func setField(t reflect.Type, old []byte, path, typed string, set func(text []byte) error) error {
	named := slices.DeleteFunc(fieldsOf(old), func(f field) bool { return f.Path != path })
	if len(named) == 0 {
		return fmt.Errorf("there is no field %q", path)
	} else if len(named) > 1 { // a map's keys may have dots
		return fmt.Errorf("%q cannot be edited, as %d fields have that name", path, len(named))
	}
	f := named[0]
	try := func(literal []byte) error {
		text, err := patch(t, old, f.start, f.end, literal)
		if err != nil {
			return err
		}
		return set(text)
	}
	quoted, _ := json.Marshal(typed) // a string cannot fail
	if !json.Valid([]byte(typed)) {
		return try(quoted)
	} else if f.Quoted && try(quoted) == nil { // else it may be a NaN or an entity, which is quoted too
		return nil
	}
	return try([]byte(typed))
}
