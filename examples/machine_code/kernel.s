// void scale(int16_t in[1024], int16_t out[1024], int32_t factor), for npu1: out = in * factor / 256, rounded to
// nearest and saturated.
//
// Nothing waits for a result. A load arrives after 7 cycles and a product after 5, so each bundle of the loop stores
// one group of 16 elements, multiplies a later one and loads a later one still.
        .text
        .globl  scale
scale:  mov     s0, #8                          // the shift
        mova    r2, #1;     vbcst.16 x1, r0
        mova    r3, #12;    movx crsat, r2
        movx    crrnd, r3                       // to nearest even
        movxm   r4, #0x35a                      // signed 16 x 16 bits, lane by lane, into 64 bits
        mova    r5, #0
        vbcst.16 x0, r5                         // that shape also adds the products of the high halves
        movxm   ls, #steady
        movxm   le, #steady
        movxm   lc, #52                         // 64 groups, less the 12 that are on their way

        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32
        vldb    wl0, [p0], #32;                                         vmul cm0, x0, x1, r4
        vldb    wl0, [p0], #32;                                         vmul cm0, x0, x1, r4
        vldb    wl0, [p0], #32;                                         vmul cm0, x0, x1, r4
        vldb    wl0, [p0], #32;                                         vmul cm0, x0, x1, r4
        vldb    wl0, [p0], #32;                                         vmul cm0, x0, x1, r4
        .p2align 4
steady: vldb    wl0, [p0], #32; vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32;     vmul cm0, x0, x1, r4
                                vst.srs.s16.s64 cm0, s0, [p1], #32
                                vst.srs.s16.s64 cm0, s0, [p1], #32
                                vst.srs.s16.s64 cm0, s0, [p1], #32
                                vst.srs.s16.s64 cm0, s0, [p1], #32
        ret     lr;             vst.srs.s16.s64 cm0, s0, [p1], #32
        nop                                     // five delay slots
        nop
        nop
        nop
        nop
