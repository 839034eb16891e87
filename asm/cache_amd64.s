//go:build !purego

// Each loop runs at least once. The frames are for the stack check, where the runtime can stop the goroutine.

TEXT ·streamCopy(SB), 0, $144-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ from+16(FP), AX
	MOVQ to+24(FP), CX
	PCALIGN $32
loop:
	VMOVUPS (SI)(AX*4), Y0
	VMOVNTDQ Y0, (DI)(AX*4)
	ADDQ $8, AX
	CMPQ AX, CX
	JLT loop
	SFENCE
	VZEROUPPER
	RET

TEXT ·streamZero(SB), 0, $144-24
	MOVQ dst+0(FP), DI
	MOVQ from+8(FP), AX
	MOVQ to+16(FP), CX
	VPXOR X0, X0, X0
	PCALIGN $32
loop:
	VMOVNTDQ Y0, (DI)(AX*4)
	ADDQ $8, AX
	CMPQ AX, CX
	JLT loop
	SFENCE
	VZEROUPPER
	RET

TEXT ·prefetch(SB), 0, $144-24
	MOVQ addresses+0(FP), SI
	MOVQ from+8(FP), AX
	MOVQ to+16(FP), CX
	PCALIGN $32
loop:
	MOVQ (SI)(AX*8), DX
	PREFETCHT0 (DX)
	INCQ AX
	CMPQ AX, CX
	JLT loop
	RET
