package front

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/basalt/basalt/internal/simdgen/flat"
	"github.com/basalt/basalt/internal/simdgen/load"
)

// Mark is a function under a //simd:kernel line.
type Mark struct {
	Name string // of the function to generate
	Func *ast.FuncDecl
}

// directive also takes the space that an editor may put after the slashes, so that such a mark is not missed.
var directive = regexp.MustCompile(`^//\s?simd:kernel(\s.*)?$`)

// Marks returns the marks of the main package, and adds their names to those declared.
func Marks(program *load.Program) (marks []Mark, err error) {
	for _, file := range slices.Concat(program.Main.Files, program.Others) {
		documents := map[*ast.CommentGroup]*ast.FuncDecl{}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				documents[f.Doc] = f
			}
		}
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if match := directive.FindStringSubmatch(comment.Text); match != nil {
					name, _, _ := strings.Cut(match[1], "//")
					mark := Mark{strings.TrimSpace(name), documents[group]}
					if cause, wayOut := mark.declare(program); cause != "" {
						err = errors.Join(err, &flat.Refusal{At: flat.Site{Pos: program.Fset.Position(comment.Pos())}, Cause: cause, WayOut: wayOut})
					} else {
						marks = append(marks, mark)
					}
				}
			}
		}
	}
	return marks, err
}

func (m Mark) declare(program *load.Program) (cause, wayOut string) {
	switch {
	case m.Func == nil:
		return "//simd:kernel is not on a function", "put it on the line directly above one"
	case m.Func.Body == nil || m.Func.Name.Name == "_" || m.Func.Name.Name == "init":
		return "the marked function needs a name and a body", "write it as an ordinary function"
	case slices.ContainsFunc(program.Others, func(file *ast.File) bool { return slices.Contains(file.Decls, ast.Decl(m.Func)) }):
		return "a kernel cannot be in a test, or in a file with a build constraint", "move it to a file that every build has"
	case !token.IsIdentifier(m.Name) || m.Name == "_" || m.Name == "init" || m.Name == "main":
		return "//simd:kernel needs the name of the function to generate", "write it like //simd:kernel Seek"
	}
	source, ok := program.Main.Info.Defs[m.Func.Name].(*types.Func)
	if !ok {
		return m.Func.Name.Name + " is declared twice", "rename one"
	}
	if m.taken(program, source.Signature().Recv()) {
		return m.Name + " is the name of a field, a method, an import or one of Go's own", "give the kernel another name"
	}
	name, _ := load.NameOf(source)
	if name = strings.TrimSuffix(name, source.Name()) + m.Name; program.Declared[name] {
		return fmt.Sprintf("the package already has %s", name), "give the kernel another name"
	}
	program.Declared[name] = true
	return "", ""
}

func (m Mark) taken(program *load.Program, receiver *types.Var) bool {
	if receiver != nil {
		object, path, _ := types.LookupFieldOrMethod(receiver.Type(), true, program.Main.Types, m.Name)
		return object != nil && len(path) == 1
	}
	return types.Universe.Lookup(m.Name) != nil ||
		slices.ContainsFunc(slices.Collect(program.Main.Types.Scope().Children()), func(file *types.Scope) bool { return file.Lookup(m.Name) != nil })
}
