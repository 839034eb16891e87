// Package jsontree parses JSON that people type into a tree whose nodes know their place.
package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// The limits of a text.
const (
	MaxSize  = 256 << 20
	MaxDepth = 5000
)

const space = " \t\r\n"

// Node is a JSON value.
type Node struct {
	// Token is nil, a bool, a json.Number, a string, or the json.Delim that opens it.
	Token json.Token
	// Items are those of an array or the values of an object.
	Items []*Node
	// Key is set in an object's values.
	Key *Node

	parent     *Node
	text       *[]byte
	start, end int
}

// Parse reads one value. It skips a byte-order mark.
func Parse(text []byte) (*Node, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), MaxSize)
	}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	p := parser{Decoder: json.NewDecoder(bytes.NewReader(text)), text: &text}
	if !utf8.Valid(text) || bytes.IndexByte(text, 0) >= 0 {
		at := bytes.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return nil, p.errorAt(at, errors.New("the text is not UTF-8; save the file with that encoding"))
	}
	p.UseNumber()
	root, err := p.value(nil, 0)
	if rest := p.next(); err == nil && rest < len(text) {
		return nil, p.errorAt(rest, errors.New("there is more after the value's end"))
	}
	return root, err
}

type parser struct {
	*json.Decoder
	text *[]byte
}

// next returns where the next token starts.
func (p parser) next() int {
	rest := bytes.TrimLeft((*p.text)[p.InputOffset():], space)
	if len(rest) > 0 && (rest[0] == ',' || rest[0] == ':') && p.InputOffset() > 0 {
		if after := bytes.TrimLeft(rest[1:], space); len(after) > 0 {
			rest = after
		}
	}
	return len(*p.text) - len(rest)
}

func (p parser) errorAt(at int, err error) error {
	return (&Node{text: p.text, start: at}).Errorf("%w", err)
}

func (p parser) token(parent *Node) (n *Node, err error) {
	n = &Node{parent: parent, text: p.text, start: p.next()}
	n.Token, err = p.Token()
	n.end = int(p.InputOffset())
	if err == nil {
		return n, nil
	}
	switch rest := (*p.text)[n.start:]; {
	case len(bytes.TrimLeft(rest, ",:"+space)) == 0 || errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("the text ends too soon")
	case rest[0] == '/' || rest[0] == '#':
		err = errors.New("JSON has no comments")
	case (rest[0] == '}' || rest[0] == ']') && bytes.HasSuffix(bytes.TrimRight((*p.text)[:n.start], space), []byte(",")):
		err = errors.New("JSON allows no comma after the last item")
	case strings.ContainsRune("'‘’“”„", firstRune(rest)):
		err = errors.New(`JSON needs straight double quotes, as in "name"`)
	}
	return nil, p.errorAt(n.start, err)
}

func firstRune(text []byte) rune {
	r, _ := utf8.DecodeRune(text)
	return r
}

func (p parser) value(parent *Node, depth int) (*Node, error) {
	n, err := p.token(parent)
	if err != nil || !n.IsObject() && !n.IsArray() {
		return n, err
	}
	if depth >= MaxDepth {
		return nil, p.errorAt(n.start, fmt.Errorf("values are nested more than %d deep", MaxDepth))
	}
	keys := map[string]bool{}
	for p.More() {
		var key *Node
		if n.IsObject() {
			if key, err = p.token(nil); err != nil {
				return nil, err
			}
			name, _ := key.Token.(string)
			if keys[name] {
				return nil, p.errorAt(key.start, fmt.Errorf("the key %q is there twice", name))
			}
			keys[name] = true
		}
		item, err := p.value(n, depth+1)
		if err != nil {
			return nil, err
		}
		item.Key, n.Items = key, append(n.Items, item)
	}
	_, err = p.token(nil)
	n.end = int(p.InputOffset())
	return n, err
}

// IsObject reports whether n is one.
func (n *Node) IsObject() bool { return n.Token == json.Delim('{') }

// IsArray reports whether n is one.
func (n *Node) IsArray() bool { return n.Token == json.Delim('[') }

// Name returns the Key's text.
func (n *Node) Name() string { return n.Key.Token.(string) }

// Text returns the node's part of the text.
func (n *Node) Text() []byte { return (*n.text)[n.start:n.end] }

// Describe names the value for a message.
func (n *Node) Describe() string {
	switch {
	case n.IsObject():
		return "an object"
	case n.IsArray():
		return "an array"
	case n.end-n.start > 60:
		return string(bytes.ToValidUTF8(n.Text()[:60], nil)) + "…"
	}
	return string(n.Text())
}

// Errorf returns an error that starts with the node's line, column and path.
func (n *Node) Errorf(format string, args ...any) error {
	at := n.start
	if n.Key != nil {
		at = n.Key.start
	}
	before := (*n.text)[:at]
	line := 1 + max(bytes.Count(before, []byte("\n")), bytes.Count(before, []byte("\r")))
	place := fmt.Sprintf("line %d, column %d", line, 1+utf8.RuneCount(before[bytes.LastIndexAny(before, "\r\n")+1:]))
	if path := n.path(); path != "" {
		place += ", at " + strings.TrimPrefix(path, ".")
	}
	return fmt.Errorf("%s: %w", place, fmt.Errorf(format, args...))
}

func (n *Node) path() string {
	if n.parent == nil {
		return ""
	}
	if n.Key != nil {
		return n.parent.path() + "." + n.Name()
	}
	return fmt.Sprintf("%s[%d]", n.parent.path(), slices.Index(n.parent.Items, n))
}
