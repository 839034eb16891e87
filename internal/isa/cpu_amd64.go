//go:build !purego

package isa

import (
	"github.com/klauspost/cpuid/v2"
	"golang.org/x/sys/cpu"
)

// whyNot is empty if the assembly for s can run.
func whyNot(s Set) string {
	// Unlike cpuid, package cpu obeys GODEBUG.
	present, allowed := cpuid.CPU.Supports(cpuid.AVX, cpuid.AVX2), cpu.X86.HasAVX && cpu.X86.HasAVX2
	if s == AVX512 {
		present = present && cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BW, cpuid.AVX512VL)
		allowed = allowed && cpu.X86.HasAVX512 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL
	}
	switch {
	case s == NEON:
		return "this program was built for amd64"
	case !present:
		return "this CPU or operating system lacks it"
	case !allowed:
		return "GODEBUG turns it off"
	}
	return ""
}
