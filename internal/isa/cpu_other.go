//go:build !(amd64 || arm64) || purego

package isa

import "runtime"

func whyNot(s Set) string {
	if s == NEON && runtime.GOARCH == "arm64" || s != NEON && runtime.GOARCH == "amd64" {
		return "this program was built with the purego tag"
	}
	return "this program was built for " + runtime.GOARCH
}
