//go:build !purego

#define FOLD(offset, sum) \
	VPCLMULQDQ $0x00, Y4, sum, Y5 \
	VPCLMULQDQ $0x11, Y4, sum, sum \
	VMOVDQU offset(SI), Y6 \
	VPXOR Y6, Y5, Y5 \
	VPXOR Y5, sum, sum \
	VPAND Y7, Y6, Y6 \
	VPMAXUD Y6, Y8, Y8

// The loop runs at least once. The frame is for the stack check, where the runtime can stop the goroutine.
TEXT ·foldBlocks(SB), 0, $144-44
	MOVQ block+0(FP), DI
	MOVQ p+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ first+24(FP), AX
	MOVQ second+32(FP), DX
	VMOVQ AX, X4
	VPINSRQ $1, DX, X4, X4
	VINSERTI128 $1, X4, Y4, Y4
	VPCMPEQD Y7, Y7, Y7
	VPSRLD $1, Y7, Y7 // all but the sign
	VPXOR Y8, Y8, Y8
	VMOVDQU (DI), Y0
	VMOVDQU 32(DI), Y1
	VMOVDQU 64(DI), Y2
	VMOVDQU 96(DI), Y3
	PCALIGN $32
loop:
	PREFETCHT0 2048(SI)
	PREFETCHT0 2112(SI)
	FOLD(0, Y0)
	FOLD(32, Y1)
	FOLD(64, Y2)
	FOLD(96, Y3)
	ADDQ $128, SI
	SUBQ $128, CX
	JGT loop
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VEXTRACTI128 $1, Y8, X6
	VPMAXUD X6, X8, X8
	VPSHUFD $0x4e, X8, X6
	VPMAXUD X6, X8, X8
	VPSHUFD $0xb1, X8, X6
	VPMAXUD X6, X8, X8
	VMOVD X8, AX
	MOVL AX, greatest+40(FP)
	VZEROUPPER
	RET
