// The trace format in its event-time mode, as AM020 outlines it and mlir-aie's parser reads it. A frame names the slots
// that are raised in one cycle, and counts the cycles without any since the frame before. Bytes fill a word from the
// top, and a frame never straddles two words.
#include "sim/array/trace/tracer.h"

enum { START = 0xf0, FILLER = 0xfe, SYNC = 0xff, PAYLOAD_WORDS = TS_TRACE_PACKET_WORDS - 1, LONGEST_GAP = 1 << 18 };

static void put_byte(ts_trace_encoder *encoder, uint32_t byte) {
  if ((encoder->overflowed |= encoder->bytes / 4 - encoder->sent_words == TS_TRACE_BUFFER_WORDS))
    return;
  uint32_t *word = &encoder->words[encoder->bytes++ / 4 % TS_TRACE_BUFFER_WORDS];
  *word = *word << 8 | (byte & 0xff);
}

static void fill_to(ts_trace_encoder *encoder, uint64_t multiple) {
  while (encoder->bytes % multiple && !encoder->overflowed)
    put_byte(encoder, FILLER);
}

static void put_frame(ts_trace_encoder *encoder, uint32_t frame, uint32_t bytes) {
  if (encoder->bytes % 4 + bytes > 4)
    fill_to(encoder, 4);
  while (bytes--)
    put_byte(encoder, frame >> 8 * bytes);
}

static void put_events(ts_trace_encoder *encoder, uint32_t slots, uint64_t gap) {
  // The three lengths of frame: the bits of the gap, then the prefix for one slot and for several.
  static const struct {
    uint32_t gap_bits, single, multiple;
  } forms[] = {{4, 0x0, 0xc}, {10, 0x4, 0x34}, {18, 0x5, 0x35}};
  for (; gap >= LONGEST_GAP && !encoder->overflowed; gap -= LONGEST_GAP)
    put_frame(encoder, SYNC, 1);
  uint32_t form = (gap >> forms[0].gap_bits != 0) + (gap >> forms[1].gap_bits != 0);
  bool several = slots & (slots - 1);
  uint32_t head =
      several ? forms[form].multiple << 8 | slots : forms[form].single << 3 | (uint32_t)__builtin_ctz(slots);
  put_frame(encoder, head << forms[form].gap_bits | (uint32_t)gap, form + 1 + several);
}

// A repeat frame repeats the gap too, so a run after a gap takes a second frame first.
static void end_run(ts_trace_encoder *encoder) {
  enum { SHORT_REPEAT = 0xe0, LONG_REPEAT = 0xd800, MOST_SHORT = 15, MOST_LONG = 1023 };
  uint64_t left = encoder->run;
  encoder->run = 0;
  if (!encoder->slots) {
    encoder->gap += left;
    return;
  }
  for (int frames = 1 + (encoder->gap > 0); frames-- && left; left--, encoder->gap = 0)
    put_events(encoder, encoder->slots, encoder->gap);
  for (uint32_t count; left && !encoder->overflowed; left -= count) {
    count = TS_MIN(left, MOST_LONG);
    put_frame(encoder, count | (count > MOST_SHORT ? LONG_REPEAT : SHORT_REPEAT), 1 + (count > MOST_SHORT));
  }
}

void ts_trace_begin(ts_trace_encoder *encoder, uint64_t timer) {
  encoder->run = encoder->gap = 0;
  put_frame(encoder, (uint32_t)START << 24 | (uint32_t)(timer >> 32 & 0xffffff), 4);
  put_frame(encoder, (uint32_t)timer, 4);
}

void ts_trace_record(ts_trace_encoder *encoder, uint8_t slots, uint64_t cycles) {
  if (cycles && slots != encoder->slots) {
    end_run(encoder);
    encoder->slots = slots;
  }
  encoder->run += cycles;
}

void ts_trace_end(ts_trace_encoder *encoder) {
  end_run(encoder);
  fill_to(encoder, 4 * PAYLOAD_WORDS);
}

bool ts_trace_take_payload(ts_trace_encoder *encoder, uint32_t payload[TS_TRACE_PACKET_WORDS - 1]) {
  if (encoder->bytes / 4 - encoder->sent_words < PAYLOAD_WORDS)
    return false;
  for (int i = 0; i < PAYLOAD_WORDS; i++)
    payload[i] = encoder->words[encoder->sent_words++ % TS_TRACE_BUFFER_WORDS];
  return true;
}
