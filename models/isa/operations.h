// The operations that instructions are made of. The tables name them; sim/core/cpu gives each its meaning.
#pragma once

#define TS_LANE_WIDTHS(X, name) X(name##8) X(name##16) X(name##32)
#define TS_ELEMENT_WIDTHS(X, name) TS_LANE_WIDTHS(X, name) X(name##64)

// clang-format off
#define TS_SCALAR_OPERATIONS(X)                                                                                        \
  X(move_stack)                                                                                                        \
  X(move) X(add) X(sub) X(adc) X(sbc) X(add_nc) X(mul) X(mac) X(msc) X(divs) X(and) X(or) X(xor) X(lshl) X(ashl)       \
  X(eq) X(ne) X(lt) X(ltu) X(ge) X(geu) X(select) X(abs) X(clb) X(clz) X(popcount) X(extend_s8) X(extend_s16)          \
  X(jz) X(jnz) X(jnzd) X(address_offset) X(address_post) X(address_2d) X(address_3d) X(packet_header)                  \
  X(control_header) X(inv) X(invsqrt) X(sqrt) X(float_to_fixed) X(fixed_to_float) X(fifo_position) X(fifo_pop)     \
  X(fifo_push)

#define TS_VECTOR_OPERATIONS(X)                                                                                        \
  X(copy4) X(copy8) X(copy16) X(copy32) X(copy64) X(copy128) X(copy256) X(resize) X(clear) X(vand) X(vor)              \
  TS_LANE_WIDTHS(X, vadd) TS_LANE_WIDTHS(X, vsub) TS_LANE_WIDTHS(X, vaddsub) TS_LANE_WIDTHS(X, vsel)                   \
  TS_LANE_WIDTHS(X, vlt) TS_LANE_WIDTHS(X, vge) TS_LANE_WIDTHS(X, veqz) TS_LANE_WIDTHS(X, vmin_ge)                     \
  TS_LANE_WIDTHS(X, vmax_lt) TS_LANE_WIDTHS(X, vsub_lt) TS_LANE_WIDTHS(X, vsub_ge) TS_LANE_WIDTHS(X, vmaxdiff_lt)      \
  TS_LANE_WIDTHS(X, vabs_gtz) TS_LANE_WIDTHS(X, vneg_gtz) TS_LANE_WIDTHS(X, vbneg_ltz)                                 \
  X(vlt_bf16) X(vge_bf16) X(vmin_ge_bf16) X(vmax_lt_bf16)                                                              \
  TS_ELEMENT_WIDTHS(X, vbcst) TS_ELEMENT_WIDTHS(X, vextbcst) X(vextbcst128) TS_ELEMENT_WIDTHS(X, vextract)             \
  TS_ELEMENT_WIDTHS(X, vinsert) TS_ELEMENT_WIDTHS(X, vpush_lo) TS_ELEMENT_WIDTHS(X, vpush_hi)                          \
  X(vshift) X(vshift_align) X(vshuffle) X(srs2) X(srs4) X(ups2) X(ups4) X(pack) X(unpack) X(to_bf16) X(from_bf16)      \
  X(vfloor) X(vmul) X(vmac) X(vaddmac) X(vaccumulate) X(vexp2) X(vtanh) X(unpack_blocks) X(pack_blocks) X(to_blocks)    \
  X(merge_blocks) X(shuffle_exponents) X(vmac_blocks)

// Each is followed by a twin, NAME_post, that also advances the pointer.
#define TS_LOAD_OPERATIONS(X)                                                                                          \
  X(load_s8) X(load_u8) X(load_s16) X(load_u16) X(load4) X(load16) X(load16_widened) X(load32) X(load64)           \
  X(load_unaligned64) X(load_unaligned68) X(load_unaligned72)
#define TS_STORE_OPERATIONS(X)                                                                                         \
  X(store1) X(store2) X(store4) X(store16) X(store32) X(store64) X(store_unaligned64) X(store_unaligned68)             \
  X(store_unaligned72)

// Loads that work out their own addresses.
#define TS_GATHER_OPERATIONS(X) X(gather)

// These involve the array or the time, and happen between two cycles.
#define TS_REQUEST_OPERATIONS(X)                                                                                       \
  X(acquire) X(release) X(get_stream) X(put_stream) X(get_cascade) X(put_cascade) X(event) X(done) X(read_timer)       \
  X(read_tile) X(write_tile)

typedef enum ts_operation {
#define TS_OPERATION_ENUMERATOR(name) TS_DO_##name,
#define TS_ACCESS_ENUMERATORS(name) TS_DO_##name, TS_DO_##name##_post,
  TS_SCALAR_OPERATIONS(TS_OPERATION_ENUMERATOR)
  TS_VECTOR_OPERATIONS(TS_OPERATION_ENUMERATOR)
  TS_GATHER_OPERATIONS(TS_OPERATION_ENUMERATOR)
  TS_LOAD_OPERATIONS(TS_ACCESS_ENUMERATORS)
  TS_STORE_OPERATIONS(TS_ACCESS_ENUMERATORS)
  TS_REQUEST_OPERATIONS(TS_OPERATION_ENUMERATOR)
  TS_DO_COUNT
} ts_operation;
// clang-format on

static inline int ts_operation_loads(ts_operation op) { return op >= TS_DO_gather && op < TS_DO_store1; }
static inline int ts_operation_stores(ts_operation op) { return op >= TS_DO_store1 && op < TS_DO_acquire; }
static inline int ts_operation_takes_address(ts_operation op) { return op >= TS_DO_load_s8 && op < TS_DO_acquire; }
static inline int ts_operation_requests(ts_operation op) { return op >= TS_DO_acquire; }
