#include "go_asm.h"
#include "textflag.h"

// Instructions that Go's assembler lacks. Their operands are register numbers,
// with the destination last. Half is 0 for the low lanes and 1 for the high.
#define ENCODE(op, m, n, d) WORD $((op) | ((m)<<16) | ((n)<<5) | (d))
#define SXTL(half, n, d)    ENCODE(0x0f08a400 | ((half)<<30), 0, n, d)
#define SCVTF(n, d)         ENCODE(0x4e21d800, 0, n, d)
#define FCVTNS(n, d)        ENCODE(0x4e21a800, 0, n, d)
#define FMUL(m, n, d)       ENCODE(0x6e20dc00, m, n, d)
#define FADD(m, n, d)       ENCODE(0x4e20d400, m, n, d)
#define UMAXV(n, d)         ENCODE(0x6eb0a800, 0, n, d)
#define SMLAL(half, m, lane, n, d) \
	ENCODE(0x0f402000 | ((half)<<30) | (((lane)&3)<<20) | (((lane)>>2)<<11), m, n, d)

// Adds one input, times the 16 weights in registers w and w+1, to the four
// registers of sums that start at s.
#define ACCUMULATE(m, lane, w, s) \
	SMLAL(0, m, lane, w, s);     \
	SMLAL(1, m, lane, w, s+1);   \
	SMLAL(0, m, lane, w+1, s+2); \
	SMLAL(1, m, lane, w+1, s+3)

// Does so for the first or the second input of every row's pair.
#define ACCUMULATE_ROWS(second, w) \
	ACCUMULATE(0, 0+second, w, 8);  \
	ACCUMULATE(0, 2+second, w, 12); \
	ACCUMULATE(0, 4+second, w, 16); \
	ACCUMULATE(1, 0+second, w, 20); \
	ACCUMULATE(1, 2+second, w, 24); \
	ACCUMULATE(1, 4+second, w, 28)

// Turns a sum into an output, given its column's scale in register i and its row's in V4.
#define SCALE(i, s) \
	SCVTF(s+i, s+i);   \
	FMUL(i, s+i, s+i); \
	FMUL(4, s+i, s+i)

// Finishes the row whose sums start at register s, and moves to the next.
#define FINISH(s) \
	VLD1R.P 4(R3), [V4.S4];                     \
	SCALE(0, s);                                \
	SCALE(1, s);                                \
	SCALE(2, s);                                \
	SCALE(3, s);                                \
	VLD1    (R4), [V4.S4, V5.S4, V6.S4, V7.S4]; \
	FADD(s, 4, 4);                              \
	FADD(s+1, 5, 5);                            \
	FADD(s+2, 6, 6);                            \
	FADD(s+3, 7, 7);                            \
	VST1    [V4.S4, V5.S4, V6.S4, V7.S4], (R5); \
	ADD     R6<<2, R5

#define ZERO(a, b, c, d) \
	VMOVI $0, a.B16; \
	VMOVI $0, b.B16; \
	VMOVI $0, c.B16; \
	VMOVI $0, d.B16

// func multiply(t *tile)
TEXT ·multiply(SB), NOSPLIT, $0-8
	MOVD t+0(FP), R0
	MOVD tile_weights(R0), R1
	MOVD tile_inputs(R0), R2
	MOVD tile_in(R0), R3      // R3 to R8 walk the six rows
	ADD  R2<<1, R3, R4
	ADD  R2<<1, R4, R5
	ADD  R2<<1, R5, R6
	ADD  R2<<1, R6, R7
	ADD  R2<<1, R7, R8
	ZERO(V8, V9, V10, V11)
	ZERO(V12, V13, V14, V15)
	ZERO(V16, V17, V18, V19)
	ZERO(V20, V21, V22, V23)
	ZERO(V24, V25, V26, V27)
	ZERO(V28, V29, V30, V31)

pair:
	VLD2.P  32(R1), [V2.B16, V3.B16]
	FMOVS.P 4(R3), F0
	VLD1.P  4(R4), V0.S[1]
	VLD1.P  4(R5), V0.S[2]
	FMOVS.P 4(R6), F1
	VLD1.P  4(R7), V1.S[1]
	VLD1.P  4(R8), V1.S[2]
	SXTL(0, 2, 4)
	SXTL(1, 2, 5)
	SXTL(0, 3, 6)
	SXTL(1, 3, 7)
	ACCUMULATE_ROWS(0, 4)
	ACCUMULATE_ROWS(1, 6)
	SUBS    $2, R2
	BGT     pair

	MOVD tile_scales(R0), R1
	VLD1 (R1), [V0.S4, V1.S4, V2.S4, V3.S4]
	MOVD tile_rowScales(R0), R3
	MOVD tile_bias(R0), R4
	MOVD tile_out(R0), R5
	MOVD tile_outputs(R0), R6
	FINISH(8)
	FINISH(12)
	FINISH(16)
	FINISH(20)
	FINISH(24)
	FINISH(28)
	RET

// func mix(dst *[Block]float32, weights, rows []float32, stride int)
TEXT ·mix(SB), NOSPLIT, $0-64
	MOVD dst+0(FP), R0
	MOVD weights_base+8(FP), R1
	MOVD weights_len+16(FP), R2
	MOVD rows_base+32(FP), R3
	MOVD stride+56(FP), R4
	ZERO(V0, V1, V2, V3)
	ZERO(V4, V5, V6, V7)

row:
	ADD     $64, R3, R5
	VLD1R.P 4(R1), [V16.S4]
	VLD1    (R3), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1    (R5), [V12.S4, V13.S4, V14.S4, V15.S4]
	VFMLA   V16.S4, V8.S4, V0.S4
	VFMLA   V16.S4, V9.S4, V1.S4
	VFMLA   V16.S4, V10.S4, V2.S4
	VFMLA   V16.S4, V11.S4, V3.S4
	VFMLA   V16.S4, V12.S4, V4.S4
	VFMLA   V16.S4, V13.S4, V5.S4
	VFMLA   V16.S4, V14.S4, V6.S4
	VFMLA   V16.S4, V15.S4, V7.S4
	ADD     R4<<2, R3
	SUBS    $1, R2
	BGT     row

	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], 64(R0)
	VST1   [V4.S4, V5.S4, V6.S4, V7.S4], (R0)
	RET

// func peak(values []float32) float32
TEXT ·peak(SB), NOSPLIT, $0-28
	MOVD  values_base+0(FP), R0
	MOVD  values_len+8(FP), R1
	MOVW  $0x7fffffff, R2       // every bit but the sign
	VDUP  R2, V1.S4
	VMOVI $0, V0.B16

eight:
	VLD1.P 32(R0), [V2.S4, V3.S4]
	VAND   V1.B16, V2.B16, V2.B16
	VAND   V1.B16, V3.B16, V3.B16
	VUMAX  V3.S4, V2.S4, V2.S4
	VUMAX  V2.S4, V0.S4, V0.S4
	SUBS   $8, R1
	BGT    eight

	UMAXV(0, 0)
	FMOVS F0, ret+24(FP)
	RET

// func round(dst []int16, src []float32, scale float32)
TEXT ·round(SB), NOSPLIT, $0-52
	MOVD  dst_base+0(FP), R0
	MOVD  src_base+24(FP), R1
	MOVD  src_len+32(FP), R2
	FMOVS scale+48(FP), F0
	VDUP  V0.S[0], V0.S4

eight:
	VLD1.P 32(R1), [V1.S4, V2.S4]
	FMUL(0, 1, 1)
	FMUL(0, 2, 2)
	FCVTNS(1, 1)
	FCVTNS(2, 2)
	VUZP1  V2.H8, V1.H8, V1.H8
	VST1.P [V1.H8], 16(R0)
	SUBS   $8, R2
	BGT    eight

	RET
