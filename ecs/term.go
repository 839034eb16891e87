package ecs

import (
	"fmt"
	"slices"

	"github.com/basalt/basalt/internal/query"
	"github.com/basalt/basalt/internal/relation"
	"github.com/basalt/basalt/internal/store"
)

// Term is a condition of a query: a [Component], [Shared] or [Relation] handle, a value
// from [Shared.With], a condition from a relation, or the result of [Without], [Optional],
// [AnyOf], [Exactly] or [Changed].
type Term interface{ isTerm() }

// AnyComponent is a [Component], [Shared] or [Raw] handle of any type.
type AnyComponent interface {
	Term
	Data
}

// Data is a handle that a system can declare in [Reads] and [Writes]: an
// [AnyComponent], [ChunkValue], [Resource], [Events], [Relation], [Lattice], [Field],
// [Local], [LocalResource] or [External].
type Data interface{ storage() *store.View }

func (Component[T]) isTerm() {}
func (Shared[T]) isTerm()    {}
func (Raw) isTerm()          {}
func (Value) isTerm()        {}
func (clause) isTerm()       {}

func (c Component[T]) storage() *store.View  { return c.view }
func (s Shared[T]) storage() *store.View     { return s.view }
func (r Raw) storage() *store.View           { return r.view }
func (c ChunkValue[T]) storage() *store.View { return c.view }
func (r Resource[T]) storage() *store.View   { return r.view }
func (e Events[T]) storage() *store.View     { return e.view }

// clause is the terms given to the function with that name.
type clause struct {
	name  string
	terms []Term
}

// Without matches entities that have none of the components or shared values.
func Without(terms ...Term) Term { return clause{"Without", terms} }

// AnyOf matches entities that have at least one of the components or shared values.
func AnyOf(terms ...Term) Term { return clause{"AnyOf", terms} }

// Optional names components that a match may lack. Their columns are nil in
// chunks without them, and so are their pointers in row loops. It ignores switches: a
// value that is switched off is there all the same.
func Optional(terms ...Term) Term { return clause{"Optional", terms} }

// Exactly matches entities that have the components, and no others but those that the query's
// other terms name. Shared components count, and so do those that are switched off.
func Exactly(terms ...Term) Term { return clause{"Exactly", terms} }

// Changed matches entities that have all the components, in chunks where any of them was
// written since the query's last pass. A chunk also counts as changed if rows came or went,
// or if a switch or link that the query matches by changed in it. A [Relation] is written when
// one of the entity's links is made, overwritten or ended.
//
// A pass is a loop over the query that runs to its end. The first sees every
// chunk. What a pass writes to the components in the chunk that it is visiting is no
// change to the next pass of the same query.
//
// The world keeps a few bytes for each such query, until [Query.Close].
func Changed(terms ...Term) Term { return clause{"Changed", terms} }

// Parents is a term for [Changed] alone. It stands for each entity's parent, and is written
// when the entity gets another or becomes a root. It requires nothing of a match.
func Parents() Term { return clause{name: "Parents"} }

// componentOf returns the component of a handle of w.
func componentOf(w *store.World, d Data) *store.Component {
	if d == nil {
		panic(store.ErrZeroHandle)
	}
	c := open(d.storage()).Of
	w.CheckValue(store.Value{Of: c})
	return c
}

// memberComponent is componentOf for what an entity can have.
func memberComponent(w *store.World, d Data) *store.Component {
	c := componentOf(w, d)
	if !c.Kind.InTables() {
		panic(fmt.Sprintf("ecs: the %v %v is no component; use its own methods", c.Kind, c.Go))
	}
	return c
}

// memberOf returns the component or shared value that a term given to call names.
func memberOf(w *store.World, term Term, call string) store.Value {
	switch term := term.(type) {
	case clause:
		panic(fmt.Sprintf("ecs: %s takes components and shared values, not %s", call, term.name))
	case linkTerm:
		panic(fmt.Sprintf("ecs: %s takes components and shared values, not links", call))
	case Value:
		if w.CheckValue(term.value); term.value.Of.Kind != store.Shared {
			panic(fmt.Sprintf("ecs: %s takes the handle of %v, not a value: only shared components match by value", call, term.value.Of.Go))
		}
		return term.value
	}
	handle, _ := term.(Data)
	return store.Value{Of: memberComponent(w, handle)}
}

func atomOf(w *store.World, term Term, call string) query.Atom {
	if handle, ok := term.(Data); ok && componentOf(w, handle).Kind == relation.Kind {
		term = linkTerm{view: handle.storage()}
	}
	if t, ok := term.(linkTerm); ok && call != "Optional" {
		c := open(t.view).Of
		w.CheckValue(store.Value{Of: c})
		return query.Atom{Of: c, Links: c.State.(*relation.Links), Side: t.side, Target: t.target, Targeted: t.targeted}
	}
	v := memberOf(w, term, call)
	if v.Data == nil {
		return query.Atom{Of: v.Of}
	}
	return query.Atom{Of: v.Of, Group: v.Key(), Grouped: true}
}

func isParents(term Term) bool {
	c, ok := term.(clause)
	return ok && c.name == "Parents"
}

func specOf(w *store.World, terms []Term) (spec query.Spec) {
	for _, term := range terms {
		c, ok := term.(clause)
		if !ok {
			c = clause{"Query", []Term{term}}
		}
		if c.name == "Parents" {
			panic("ecs: Parents is a term for Changed only")
		}
		if c.name == "Changed" && slices.ContainsFunc(c.terms, isParents) {
			spec.Changed, c.terms = append(spec.Changed, w.Tree.Parents()), slices.DeleteFunc(slices.Clone(c.terms), isParents)
		}
		atoms := make([]query.Atom, len(c.terms))
		for i, term := range c.terms {
			atoms[i] = atomOf(w, term, c.name)
			v := atoms[i]
			switch {
			case c.name == "Optional":
				spec.Optional = append(spec.Optional, v.Of)
			case c.name == "Changed" && v.Of.Kind == store.Shared:
				panic(fmt.Sprintf("ecs: Changed cannot watch the shared component %v, which is never written; watch another component of its entities", v.Of.Go))
			case c.name == "Changed":
				spec.Changed = append(spec.Changed, v.Of)
			}
		}
		switch c.name {
		case "StartsOff":
			panic("ecs: StartsOff is a term for Archetype only; a query takes Without")
		case "Query", "Changed", "Exactly":
			spec.All, spec.Exact = append(spec.All, atoms...), spec.Exact || c.name == "Exactly"
		case "Without":
			spec.None = append(spec.None, atoms...)
		case "AnyOf":
			spec.AnyOf = append(spec.AnyOf, atoms)
		}
	}
	return spec
}
