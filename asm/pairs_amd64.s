//go:build !purego

#include "go_asm.h"
#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0706050403020100
DATA lanes<>+8(SB)/8, $0x0f0e0d0c0b0a0908
GLOBL lanes<>(SB), RODATA|NOPTR, $16

// In the searches, DI is the PairSearch, SI the number of points done, BX the count of pairs, R8
// the next candidate and R9 the end of them. R10 to R12 lead to the candidates' coordinates by
// their indices, and R13 is the least candidate that the point may take.

#define BEGIN \
	XORL SI, SI; \
	MOVQ PairSearch_Count(DI), BX; \
	MOVQ PairSearch_FirstOther(DI), AX; \
	NEGQ AX; \
	MOVQ PairSearch_Others+0(DI), R10; \
	MOVQ PairSearch_Others+8(DI), R11; \
	MOVQ PairSearch_Others+16(DI), R12; \
	LEAQ (R10)(AX*4), R10; \
	LEAQ (R11)(AX*4), R11; \
	LEAQ (R12)(AX*4), R12; \
	MOVQ PairSearch_First(DI), R13; \
	IMULQ PairSearch_Ahead(DI), R13

// CANDIDATES also leaves the address of their end in DX.
#define CANDIDATES \
	MOVQ PairSearch_Cells(DI), AX; \
	MOVL (AX)(SI*4), R8; \
	SUBQ PairSearch_FirstCell(DI), R8; \
	MOVQ PairSearch_Reach(DI), AX; \
	LEAQ 1(R8)(AX*1), R9; \
	XORL CX, CX; \
	SUBQ AX, R8; \
	CMOVQLT CX, R8; \
	MOVQ PairSearch_LineLen(DI), AX; \
	CMPQ R9, AX; \
	CMOVQGT AX, R9; \
	MOVQ PairSearch_Starts(DI), AX; \
	LEAQ (AX)(R9*4), DX; \
	MOVL (AX)(R8*4), R8; \
	MOVL (DX), R9; \
	ADDQ PairSearch_Ahead(DI), R13; \
	CMPQ R8, R13; \
	CMOVQLT R13, R8

#define OWN(axis, into) \
	MOVQ PairSearch_Own+axis(DI), AX; \
	VBROADCASTSS (AX)(SI*4), into

#define SQUARE(others, own, into) \
	VSUBPS (others)(R8*4), own, into; \
	VMULPS into, into, into

// KEEP writes the point's index and the hits, of which the mask in AX has as many as count.
#define KEEP(point, hits) \
	MOVQ PairSearch_A(DI), CX; \
	VMOVUPS point, (CX)(BX*4); \
	MOVQ PairSearch_B(DI), CX; \
	VMOVUPS hits, (CX)(BX*4); \
	POPCNTL AX, AX; \
	ADDQ AX, BX

// NEXT goes on with the candidates or the next point, and leaves the result in AX.
#define NEXT(ones, index) \
	CMPQ R8, R9; \
	JLT candidates; \
	VPSUBD ones, index, index; \
	INCQ SI; \
	MOVQ PairSearch_First(DI), AX; \
	ADDQ SI, AX; \
	CMPQ BX, PairSearch_Enough(DI); \
	JGT done; \
	CMPQ AX, PairSearch_End(DI); \
	JLT point; \
	done: \
	MOVQ BX, PairSearch_Count(DI); \
	VZEROUPPER

// Vectors 4 to 6 have the point's coordinates, 7 its index, 8 the next candidate's index and 9 their
// end. Vector 10 is the limit, 11 the lanes' numbers, 12 all ones and 13 the number of lanes.

#define CONSTANTS(width, index, limit, numbers, step) \
	VPBROADCASTD PairSearch_First(DI), index; \
	VBROADCASTSS PairSearch_Limit(DI), limit; \
	VPMOVZXBD lanes<>(SB), numbers; \
	VPCMPEQD X12, X12, X12; \
	MOVL $width, AX; \
	VMOVD AX, X13; \
	VPBROADCASTD X13, step

#define POINT512 \
	CANDIDATES; \
	OWN(0, Z4); \
	OWN(8, Z5); \
	VPBROADCASTD R8, Z8; \
	VPADDD Z11, Z8, Z8; \
	VPBROADCASTD (DX), Z9

#define POINT256 \
	CANDIDATES; \
	OWN(0, Y4); \
	OWN(8, Y5); \
	VMOVD R8, X8; \
	VPBROADCASTD X8, Y8; \
	VPBROADCASTD (DX), Y9; \
	VPSUBD Y11, Y9, Y9

#define FLAT(x, y, sum, spare) \
	SQUARE(R10, x, sum); \
	SQUARE(R11, y, spare); \
	VADDPS spare, sum, sum

#define HITS512 \
	VPCMPD $1, Z9, Z8, K1; \
	VCMPPS $2, Z10, Z0, K1, K2; \
	VPCOMPRESSD Z8, K2, Z0; \
	KMOVW K2, AX; \
	KEEP(Z7, Z0); \
	VPADDD Z13, Z8, Z8; \
	ADDQ $16, R8

#define HITS256 \
	VCMPPS $2, Y10, Y0, Y0; \
	VPCMPGTD Y8, Y9, Y1; \
	VPAND Y1, Y0, Y0; \
	VMOVMSKPS Y0, AX; \
	VPMOVZXBD (DX)(AX*8), Y0; \
	VPADDD Y8, Y0, Y0; \
	KEEP(Y7, Y0); \
	VPADDD Y13, Y8, Y8; \
	ADDQ $8, R8

TEXT ·nearFlat512(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	BEGIN
	CONSTANTS(16, Z7, Z10, Z11, Z13)
	VPBROADCASTD X12, Z12
point:
	POINT512
candidates:
	FLAT(Z4, Z5, Z0, Z1)
	HITS512
	NEXT(Z12, Z7)
	MOVQ AX, ret+8(FP)
	RET

TEXT ·nearSolid512(SB), NOSPLIT, $0-16
	MOVQ s+0(FP), DI
	BEGIN
	CONSTANTS(16, Z7, Z10, Z11, Z13)
	VPBROADCASTD X12, Z12
point:
	POINT512
	OWN(16, Z6)
candidates:
	FLAT(Z4, Z5, Z0, Z1)
	SQUARE(R12, Z6, Z1)
	VADDPS Z1, Z0, Z0
	HITS512
	NEXT(Z12, Z7)
	MOVQ AX, ret+8(FP)
	RET

TEXT ·nearFlat256(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), DI
	BEGIN
	CONSTANTS(8, Y7, Y10, Y11, Y13)
	VPBROADCASTD X12, Y12
point:
	POINT256
	MOVQ table+8(FP), DX
candidates:
	FLAT(Y4, Y5, Y0, Y1)
	HITS256
	NEXT(Y12, Y7)
	MOVQ AX, ret+16(FP)
	RET

// Two steps at a time are quicker than a branch that is hard to predict.
TEXT ·nearFlatDense256(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), DI
	BEGIN
	CONSTANTS(8, Y7, Y10, Y11, Y13)
	VPBROADCASTD X12, Y12
point:
	POINT256
	MOVQ table+8(FP), DX
candidates:
	FLAT(Y4, Y5, Y0, Y1)
	HITS256
	FLAT(Y4, Y5, Y0, Y1)
	HITS256
	NEXT(Y12, Y7)
	MOVQ AX, ret+16(FP)
	RET

TEXT ·nearSolid256(SB), NOSPLIT, $0-24
	MOVQ s+0(FP), DI
	BEGIN
	CONSTANTS(8, Y7, Y10, Y11, Y13)
	VPBROADCASTD X12, Y12
point:
	POINT256
	OWN(16, Y6)
	MOVQ table+8(FP), DX
candidates:
	FLAT(Y4, Y5, Y0, Y1)
	SQUARE(R12, Y6, Y1)
	VADDPS Y1, Y0, Y0
	HITS256
	FLAT(Y4, Y5, Y0, Y1)
	SQUARE(R12, Y6, Y1)
	VADDPS Y1, Y0, Y0
	HITS256
	NEXT(Y12, Y7)
	MOVQ AX, ret+16(FP)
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
