// The kernels of two measurements, whose own code is not published. Each has a marker before and after its loop.
        .text

// void read_stream(int trips): reads 16 words from the stream on each trip of a hardware loop.
        .globl  read_stream
read_stream:
        movxm   ls, #read_first
        movxm   le, #read_last
        mov     lc, r0
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        event   #0
        .p2align 4
read_first:
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        mov     r1, ss
        .p2align 4
read_last:
        mov     r1, ss
        event   #1
        ret     lr
        nop
        nop
        nop
        nop
        nop

// void scale(const int *x, int *y, int factor, int count): what a compiler must make of the plain C loop when x and y
// may overlap. Each instruction waits for the result of the one before.
        .globl  scale
scale:
        movxm   ls, #scale_first
        movxm   le, #scale_last
        mov     lc, r1
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        nopb; nopa; nops; nopx; nopm; nopv
        event   #0
        .p2align 4
scale_first:
        lda     r2, [p0], #4
        nop
        nop
        nop
        nop
        nop
        nop
        mul     r2, r2, r0
        nop
        .p2align 4
scale_last:
        st      r2, [p1], #4
        event   #1
        ret     lr
        nop
        nop
        nop
        nop
        nop
