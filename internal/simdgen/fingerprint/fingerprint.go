// Package fingerprint hashes declarations, so that a generated test can tell
// whether the source of a kernel has changed. Comments and spacing do not count.
//
// Users commit these hashes, so the way of computing them is fixed.
package fingerprint

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"iter"
	"os"
	"strings"
)

// Declarations yields what a file declares, by name. A method's name follows its type and a dot.
// A constant yields its whole group, since its value can depend on its place there.
func Declarations(file *ast.File) iter.Seq2[string, ast.Node] {
	return func(yield func(string, ast.Node) bool) {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				if !yield(receiverOf(decl)+decl.Name.Name, decl) {
					return
				}
			case *ast.GenDecl:
				for _, spec := range decl.Specs {
					names, node := namesOf(spec), ast.Node(spec)
					if decl.Tok == token.CONST {
						node = decl
					}
					for _, name := range names {
						if !yield(name.Name, node) {
							return
						}
					}
				}
			}
		}
	}
}

func namesOf(spec ast.Spec) []*ast.Ident {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		return []*ast.Ident{spec.Name}
	case *ast.ValueSpec:
		return spec.Names
	}
	return nil
}

func receiverOf(decl *ast.FuncDecl) string {
	if decl.Recv != nil && len(decl.Recv.List) > 0 {
		for node := range ast.Preorder(decl.Recv.List[0].Type) {
			if id, ok := node.(*ast.Ident); ok {
				return id.Name + "."
			}
		}
	}
	return ""
}

// Of hashes the tokens of a node.
func Of(fset *token.FileSet, node ast.Node) (string, error) {
	file := fset.File(node.Pos())
	source, err := os.ReadFile(file.Name())
	if err != nil {
		return "", err
	}
	if len(source) != file.Size() {
		return "", fmt.Errorf("%s changed while it was read", file.Name())
	}
	source = source[file.Offset(node.Pos()):file.Offset(node.End())]
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	hash, separator := sha256.New(), ""
	for {
		switch _, kind, text := s.Scan(); kind {
		case token.EOF:
			return fmt.Sprintf("%x", hash.Sum(nil)[:8]), nil
		case token.SEMICOLON, token.COMMA:
			separator += kind.String()
		case token.RBRACE, token.RPAREN, token.RBRACK: // a line break before these adds a separator
			fmt.Fprintln(hash, kind)
			separator = ""
		default:
			fmt.Fprintln(hash, separator, kind, text)
			separator = ""
		}
	}
}

// Own is the path of the package that holds the kernels.
const Own = "."

// Key names a declaration in a generated test.
func Key(path, name string) string {
	if path == Own {
		return name
	}
	return name + " in " + path
}

// Split is the reverse of [Key].
func Split(key string) (path, name string) {
	name, path, _ = strings.Cut(key, " in ")
	return cmp.Or(path, Own), name
}
