package schema

import (
	"path"
	"reflect"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/basalt/basalt/layout"
)

// Names are what a type is known by outside the program.
type Names struct {
	// Name is the same in every build: it has "main." under go test too, no counter from
	// the compiler, and "basalt." for the library's own types, wherever the module moves.
	Name string
	// HashedName is Name as checksums take it, with the path that the library first had.
	HashedName string
	// Version1Name is the package path and name that this build gives the type, with that
	// path too. Version 1 of the format stored and hashed it.
	Version1Name string
}

// Fixed returns the names of a type that is always known by one.
func Fixed(name string) Names { return Names{name, name, name} }

const library = "basalt."

var (
	// It is in parts, so that moving the module leaves it alone.
	firstLibrary = path.Join("github.com", "basalt", "basalt", "ecs") + "."
	ownLibrary   = strings.TrimSuffix(reflect.TypeFor[Ref]().PkgPath(), "internal/schema") + "ecs."

	// A qualified name starts the text, or follows one of these characters.
	qualifier = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\[\](){},;* ]+\.`) })
	counter   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`·\d+`) })

	// mainPath is the path that go test gives the program's package main.
	mainPath = sync.OnceValue(func() string {
		if info, ok := debug.ReadBuildInfo(); ok {
			return strings.TrimSuffix(info.Path, ".test")
		}
		return "main"
	})
)

func namesOf(l *layout.Type) Names {
	name := l.Go.String()
	if path := l.Go.PkgPath(); path != "" {
		name = path + "." + l.Go.Name()
	}
	mainPackage := mainPackageIn(l)
	return Names{canonical(name, mainPackage, library), canonical(name, mainPackage, firstLibrary),
		strings.ReplaceAll(name, ownLibrary, firstLibrary)}
}

// mainPackageIn returns the path of package main, if a part of l shows it.
func mainPackageIn(l *layout.Type) string {
	if l.Go.PkgPath() != "" && strings.HasPrefix(l.Go.String(), "main.") {
		return l.Go.PkgPath()
	}
	parts := l.Fields
	if l.Elem != nil {
		parts = []layout.Field{{Type: l.Elem}}
	}
	for _, part := range parts {
		if found := mainPackageIn(part.Type); found != "main" {
			return found
		}
	}
	return "main"
}

func canonical(name, mainPackage, libraryName string) string {
	if strings.Contains(name, "·") {
		name = counter().ReplaceAllString(name, "")
	}
	known := []string{mainPackage + ".", ownLibrary, firstLibrary}
	if !slices.ContainsFunc(known, func(q string) bool { return q != "main." && strings.Contains(name, q) }) {
		return name
	}
	return qualifier().ReplaceAllStringFunc(name, func(q string) string {
		switch slices.Index(known, q) {
		case 0:
			return "main."
		case 1, 2:
			return libraryName
		}
		return q
	})
}

// Loose returns a form that all the names which builds of one program give a type have
// in common.
func Loose(name string) string { return canonical(name, mainPath(), library) }
