// Package palette is out of reach of the generated code.
package palette

type Shade uint16

var Step Shade = 3
