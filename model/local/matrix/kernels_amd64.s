#include "go_asm.h"
#include "textflag.h"

// Adds one row's pair of inputs, times the weights in Y12 and Y13, to its sums.
#define ACCUMULATE(pair, left, right) \
	VPBROADCASTD pair, Y14;         \
	VPMADDWD     Y12, Y14, Y15;     \
	VPMADDWD     Y13, Y14, Y14;     \
	VPADDD       Y15, left, left;   \
	VPADDD       Y14, right, right

// Scales one row's sums, adds the bias, stores them and moves to the next row.
#define FINISH(row, left, right) \
	VBROADCASTSS (4*row)(R8), Y14;   \
	VCVTDQ2PS    left, left;         \
	VCVTDQ2PS    right, right;       \
	VMULPS       Y12, left, left;    \
	VMULPS       Y13, right, right;  \
	VFMADD213PS  (R9), Y14, left;    \
	VFMADD213PS  32(R9), Y14, right; \
	VMOVUPS      left, (DI);         \
	VMOVUPS      right, 32(DI);      \
	LEAQ         (DI)(DX*4), DI

#define ZERO(a, b, c, d) \
	VPXOR a, a, a; \
	VPXOR b, b, b; \
	VPXOR c, c, c; \
	VPXOR d, d, d

// func multiplyAVX2(t *tile)
TEXT ·multiplyAVX2(SB), NOSPLIT, $0-8
	MOVQ t+0(FP), AX
	MOVQ tile_in(AX), SI      // rows 0 to 2
	MOVQ tile_weights(AX), BX
	MOVQ tile_inputs(AX), CX
	LEAQ (CX)(CX*1), DX       // bytes in a row
	LEAQ (SI)(DX*2), DI
	ADDQ DX, DI               // rows 3 to 5
	MOVQ CX, R8
	SHLQ $4, R8               // bytes in a panel
	ZERO(Y0, Y1, Y2, Y3)
	ZERO(Y4, Y5, Y6, Y7)
	ZERO(Y8, Y9, Y10, Y11)

pair:
	PREFETCHT1 (BX)(R8*1)
	VPMOVSXBW  (BX), Y12
	VPMOVSXBW  16(BX), Y13
	ACCUMULATE((SI), Y0, Y1)
	ACCUMULATE((SI)(DX*1), Y2, Y3)
	ACCUMULATE((SI)(DX*2), Y4, Y5)
	ACCUMULATE((DI), Y6, Y7)
	ACCUMULATE((DI)(DX*1), Y8, Y9)
	ACCUMULATE((DI)(DX*2), Y10, Y11)
	ADDQ       $32, BX
	ADDQ       $4, SI
	ADDQ       $4, DI
	SUBQ       $2, CX
	JG         pair

	MOVQ    tile_scales(AX), BX
	VMOVUPS (BX), Y12
	VMOVUPS 32(BX), Y13
	MOVQ    tile_rowScales(AX), R8
	MOVQ    tile_bias(AX), R9
	MOVQ    tile_out(AX), DI
	MOVQ    tile_outputs(AX), DX
	FINISH(0, Y0, Y1)
	FINISH(1, Y2, Y3)
	FINISH(2, Y4, Y5)
	FINISH(3, Y6, Y7)
	FINISH(4, Y8, Y9)
	FINISH(5, Y10, Y11)
	VZEROUPPER
	RET

// func mixAVX2(dst *[Block]float32, weights, rows []float32, stride int)
TEXT ·mixAVX2(SB), NOSPLIT, $0-64
	MOVQ dst+0(FP), DI
	MOVQ weights_base+8(FP), BX
	MOVQ weights_len+16(FP), CX
	MOVQ rows_base+32(FP), SI
	MOVQ stride+56(FP), DX
	ZERO(Y0, Y1, Y2, Y3)

row:
	VBROADCASTSS (BX), Y4
	VFMADD231PS  (SI), Y4, Y0
	VFMADD231PS  32(SI), Y4, Y1
	VFMADD231PS  64(SI), Y4, Y2
	VFMADD231PS  96(SI), Y4, Y3
	ADDQ         $4, BX
	LEAQ         (SI)(DX*4), SI
	DECQ         CX
	JG           row

	VMOVUPS Y0, (DI)
	VMOVUPS Y1, 32(DI)
	VMOVUPS Y2, 64(DI)
	VMOVUPS Y3, 96(DI)
	VZEROUPPER
	RET

// func peakAVX2(values []float32) float32
TEXT ·peakAVX2(SB), NOSPLIT, $0-28
	MOVQ     values_base+0(FP), SI
	MOVQ     values_len+8(FP), CX
	VPXOR    Y0, Y0, Y0
	VPCMPEQD Y1, Y1, Y1
	VPSRLD   $1, Y1, Y1            // every bit but the sign

eight:
	VPAND   (SI), Y1, Y2
	VPMAXUD Y2, Y0, Y0
	ADDQ    $32, SI
	SUBQ    $8, CX
	JG      eight

	VEXTRACTI128 $1, Y0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPMAXUD      X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPMAXUD      X1, X0, X0
	VZEROUPPER
	MOVSS        X0, ret+24(FP)
	RET

// func roundAVX2(dst []int16, src []float32, scale float32)
TEXT ·roundAVX2(SB), NOSPLIT, $0-52
	MOVQ         dst_base+0(FP), DI
	MOVQ         src_base+24(FP), SI
	MOVQ         src_len+32(FP), CX
	VBROADCASTSS scale+48(FP), Y0

sixteen:
	VMULPS    (SI), Y0, Y1
	VMULPS    32(SI), Y0, Y2
	VCVTPS2DQ Y1, Y1
	VCVTPS2DQ Y2, Y2
	VPACKSSDW Y2, Y1, Y1
	VPERMQ    $0xd8, Y1, Y1 // packing interleaves the halves
	VMOVDQU   Y1, (DI)
	ADDQ      $64, SI
	ADDQ      $32, DI
	SUBQ      $16, CX
	JG        sixteen

	VZEROUPPER
	RET
