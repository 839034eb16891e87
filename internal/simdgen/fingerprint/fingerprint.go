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
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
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

// Users, before a name, stands for every declaration that mentions it.
const Users = "users of "

// Mentions reports whether a name is under node.
func Mentions(node ast.Node, name string) bool {
	for inner := range ast.Preorder(node) {
		if id, ok := inner.(*ast.Ident); ok && id.Name == name {
			return true
		}
	}
	return false
}

// Of returns the fingerprints of some names in the package in dir. One that is not
// declared has a fingerprint too. It reads the files of every platform.
func Of(dir string, names []string) (map[string]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	parts := map[string][]string{}
	for _, entry := range entries {
		base := entry.Name()
		if !strings.HasSuffix(base, ".go") || strings.HasSuffix(base, "_test.go") || strings.HasPrefix(base, "simd_gen") || base[0] == '.' || base[0] == '_' {
			continue
		}
		source, err := os.ReadFile(filepath.Join(dir, base))
		if err != nil {
			return nil, err
		}
		file, _ := parser.ParseFile(token.NewFileSet(), base, source, parser.SkipObjectResolution) // the compiler reports faults
		for declared, node := range Declarations(file) {
			for _, name := range names {
				if used, users := strings.CutPrefix(name, Users); name == declared || users && Mentions(node, used) {
					parts[name] = append(parts[name], importsOf(file, node)+tokens(source[node.Pos()-file.FileStart:min(node.End(), file.FileEnd)-file.FileStart]))
				}
			}
		}
	}
	hashes := map[string]string{}
	for _, name := range names {
		slices.Sort(parts[name])
		sum := sha256.Sum256([]byte(strings.Join(slices.Compact(parts[name]), "\n")))
		hashes[name] = fmt.Sprintf("%x", sum[:8])
	}
	return hashes, nil
}

// importsOf lists the imports that node may name. A package need not be named as its path ends, so any part counts.
func importsOf(file *ast.File, node ast.Node) (paths string) {
	for _, spec := range file.Imports {
		names := strings.FieldsFunc(spec.Path.Value, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' })
		if spec.Name != nil {
			names = []string{spec.Name.Name}
		}
		for inner := range ast.Preorder(node) {
			selector, _ := inner.(*ast.SelectorExpr)
			if slices.Contains(names, ".") || selector != nil && slices.Contains(names, types.ExprString(selector.X)) {
				paths += spec.Path.Value
				break
			}
		}
	}
	return paths
}

func tokens(source []byte) string {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	all, separator := new(strings.Builder), ""
	for {
		switch _, kind, text := s.Scan(); kind {
		case token.EOF:
			return all.String()
		case token.SEMICOLON, token.COMMA:
			separator += kind.String()
		case token.RBRACE, token.RPAREN, token.RBRACK: // a line break before these adds a separator
			fmt.Fprintln(all, kind)
			separator = ""
		default:
			fmt.Fprintln(all, separator, kind, text)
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
