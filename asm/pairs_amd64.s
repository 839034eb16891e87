//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0706050403020100
DATA lanes<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL lanes<>(SB), RODATA|NOPTR, $16

// In the searches, DI is the PairSearch and DX the tables. SI is the point's place, BX the count of
// pairs, R8 the next candidate's place and R9 how many are left. R10 and R11 lead from a cell to the
// start and end of its candidates, R12 is Cells and R13 is After.
//
// Vectors 4 to 6 have the point's coordinates, and 8 the next pair. Vector 7 has the point's part of
// a pair, 9 what to add to that for the next point, 10 the limit and 11 the number of lanes.

#define BEGIN(width, point, next, limit, step) \
	MOVQ PairSearch_Next(DI), SI; \
	XORL BX, BX; \
	MOVQ PairSearch_Starts(DI), AX; \
	MOVQ PairSearch_Low(DI), R10; \
	MOVQ PairSearch_High(DI), R11; \
	LEAQ (AX)(R10*4), R10; \
	LEAQ (AX)(R11*4), R11; \
	MOVQ PairSearch_Cells(DI), R12; \
	MOVQ PairSearch_After(DI), R13; \
	MOVL $0x10000, AX; \
	VMOVD AX, X9; \
	VPBROADCASTD X9, next; \
	IMULL SI, AX; \
	VMOVD AX, X7; \
	VPBROADCASTD X7, point; \
	VBROADCASTSS PairSearch_Limit(DI), limit; \
	MOVL $width, AX; \
	VMOVD AX, X11; \
	VPBROADCASTD X11, step

#define POINT(x, y) \
	MOVL (R12)(SI*4), AX; \
	MOVL (R10)(AX*4), R8; \
	MOVL (R11)(AX*4), R9; \
	SUBQ PairSearch_FirstCandidate(DI), R8; \
	SUBQ PairSearch_FirstCandidate(DI), R9; \
	LEAQ (R13)(SI*1), AX; \
	CMPQ R8, AX; \
	CMOVQLT AX, R8; \
	SUBQ R8, R9; \
	VBROADCASTSS PairSearch_Points(DI)(SI*4), x; \
	VBROADCASTSS (PairSearch_Points+4*const_MostPoints)(DI)(SI*4), y

#define POINT_Z(z) VBROADCASTSS (PairSearch_Points+8*const_MostPoints)(DI)(SI*4), z

#define SQUARE(axis, skip, own, into) \
	VSUBPS (PairSearch_Candidates+4*(axis*(const_MostCandidates+const_overrun)+skip))(DI)(R8*4), own, into; \
	VMULPS into, into, into

#define FLAT(skip, x, y, sum, spare) \
	SQUARE(0, skip, x, sum); \
	SQUARE(1, skip, y, spare); \
	VADDPS spare, sum, sum

#define SOLID(skip, x, y, z, sum, spare) \
	FLAT(skip, x, y, sum, spare); \
	SQUARE(2, skip, z, spare); \
	VADDPS spare, sum, sum

// KEEP writes the pairs, of which there are as many as AX has bits.
#define KEEP(pairs) \
	VMOVUPS pairs, PairSearch_Pairs(DI)(BX*4); \
	POPCNTL AX, AX; \
	ADDQ AX, BX

#define HITS512 \
	KMOVW (maskTables_firstLanes+16)(DX)(R9*2), K1; \
	VCMPPS $2, Z10, Z0, K1, K2; \
	VPCOMPRESSD Z8, K2, Z0; \
	KMOVW K2, AX; \
	KEEP(Z0); \
	VPADDD Z11, Z8, Z8

#define HITS256(skip) \
	VCMPPS $2, Y10, Y0, Y0; \
	VMOVMSKPS Y0, AX; \
	ANDW (maskTables_firstLanes+16-2*skip)(DX)(R9*2), AX; \
	VPMOVZXBD maskTables_setBits(DX)(AX*8), Y0; \
	VPADDD Y8, Y0, Y0; \
	KEEP(Y0); \
	VPADDD Y11, Y8, Y8

#define NEXT(done, point, next) \
	ADDQ $done, R8; \
	SUBQ $done, R9; \
	JGT candidates; \
	VPADDD next, point, point; \
	INCQ SI; \
	CMPQ BX, $const_enoughPairs; \
	JGT end; \
	CMPQ SI, PairSearch_End(DI); \
	JLT points; \
	end: \
	MOVQ SI, PairSearch_Next(DI); \
	MOVQ BX, PairSearch_Count(DI); \
	VZEROUPPER

TEXT ·nearFlat512(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	MOVQ tables+8(FP), DX
	BEGIN(16, Z7, Z9, Z10, Z11)
	VPMOVZXBD lanes<>(SB), Z0
	VPADDD Z0, Z7, Z7
	PCALIGN $32
points:
	POINT(Z4, Z5)
	VPBROADCASTD R8, Z8
	VPADDD Z7, Z8, Z8
candidates:
	FLAT(0, Z4, Z5, Z0, Z1)
	HITS512
	NEXT(16, Z7, Z9)
	RET

TEXT ·nearSolid512(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	MOVQ tables+8(FP), DX
	BEGIN(16, Z7, Z9, Z10, Z11)
	VPMOVZXBD lanes<>(SB), Z0
	VPADDD Z0, Z7, Z7
	PCALIGN $32
points:
	POINT(Z4, Z5)
	POINT_Z(Z6)
	VPBROADCASTD R8, Z8
	VPADDD Z7, Z8, Z8
candidates:
	SOLID(0, Z4, Z5, Z6, Z0, Z1)
	HITS512
	NEXT(16, Z7, Z9)
	RET

TEXT ·nearFlat256(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	MOVQ tables+8(FP), DX
	BEGIN(8, Y7, Y9, Y10, Y11)
	PCALIGN $32
points:
	POINT(Y4, Y5)
	VMOVD R8, X8
	VPBROADCASTD X8, Y8
	VPADDD Y7, Y8, Y8
candidates:
	FLAT(0, Y4, Y5, Y0, Y1)
	HITS256(0)
	NEXT(8, Y7, Y9)
	RET

// Two steps at a time are quicker than a branch that is hard to predict.
TEXT ·nearFlatDense256(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	MOVQ tables+8(FP), DX
	BEGIN(8, Y7, Y9, Y10, Y11)
	PCALIGN $32
points:
	POINT(Y4, Y5)
	VMOVD R8, X8
	VPBROADCASTD X8, Y8
	VPADDD Y7, Y8, Y8
candidates:
	FLAT(0, Y4, Y5, Y0, Y1)
	HITS256(0)
	FLAT(8, Y4, Y5, Y0, Y1)
	HITS256(8)
	NEXT(16, Y7, Y9)
	RET

TEXT ·nearSolid256(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	MOVQ tables+8(FP), DX
	BEGIN(8, Y7, Y9, Y10, Y11)
	PCALIGN $32
points:
	POINT(Y4, Y5)
	POINT_Z(Y6)
	VMOVD R8, X8
	VPBROADCASTD X8, Y8
	VPADDD Y7, Y8, Y8
candidates:
	SOLID(0, Y4, Y5, Y6, Y0, Y1)
	HITS256(0)
	SOLID(8, Y4, Y5, Y6, Y0, Y1)
	HITS256(8)
	NEXT(16, Y7, Y9)
	RET

#define ADD_TO(move, add, index, values) \
	IMULQ R12, index; \
	move (R10)(index*1), X0; \
	move (values)(R13*1), X1; \
	add X1, X0, X0; \
	move X0, (R10)(index*1)

// ADD_PAIRS leaves the number done in CX.
#define ADD_PAIRS(move, add) \
	MOVQ PairSum_Pairs(DI), SI; \
	MOVQ PairSum_ToA(DI), R8; \
	MOVQ PairSum_ToB(DI), R9; \
	MOVQ PairSum_Totals(DI), R10; \
	MOVQ PairSum_TotalCount(DI), R11; \
	MOVQ PairSum_ValueSize(DI), R12; \
	XORL R13, R13; \
	XORL CX, CX; \
	pair: \
	MOVL (SI), AX; \
	MOVL 4(SI), BX; \
	CMPQ AX, R11; \
	JAE done; \
	CMPQ BX, R11; \
	JAE done; \
	ADD_TO(move, add, AX, R8); \
	ADD_TO(move, add, BX, R9); \
	ADDQ PairSum_PairSize(DI), SI; \
	ADDQ R12, R13; \
	INCQ CX; \
	CMPQ CX, PairSum_PairCount(DI); \
	JLT pair; \
	done:

TEXT ·addTwo64(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	ADD_PAIRS(VMOVUPS, VADDPD)
	MOVQ CX, ret+8(FP)
	RET

TEXT ·addOne64(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	ADD_PAIRS(VMOVQ, VADDSD)
	MOVQ CX, ret+8(FP)
	RET

TEXT ·addFour32(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	ADD_PAIRS(VMOVUPS, VADDPS)
	MOVQ CX, ret+8(FP)
	RET

TEXT ·addTwo32(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	ADD_PAIRS(VMOVQ, VADDPS)
	MOVQ CX, ret+8(FP)
	RET
