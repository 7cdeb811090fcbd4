// A compiler overlaps instructions to hide their latency; this undoes it. Events that touch the same register, or
// memory, keep their order if either writes. Within that constraint each instruction's events are brought together,
// and then its operation can read and write registers directly. Only instructions that wait for each other, and those
// cut by an end of the block, keep some of their copies.
#include "sim/core/cpu/order.h"

typedef enum progress { UNSEEN, VISITING, READY, SCHEDULED } progress;

// A list of events.
typedef struct link {
  const struct link *next;
  uint32_t event;
} link;

typedef struct ordering {
  const ts_cpu *cpu;
  ts_arena *scratch;
  ts_issue *issues;
  const ts_step_event *events;
  const link **before; // by event: what must precede it
  uint8_t *progress;
  ts_uop *uops;
  uint32_t uop_count, next_frame_word;
} ordering;

// Registers are tracked by the word, vectors by 32 bytes, and memory as a whole.
enum {
  FIRST_VECTOR_WORD = offsetof(ts_register_file, vectors) / 4,
  REGISTER_WORDS = sizeof(ts_register_file) / 4,
  MEMORY = REGISTER_WORDS,
};

typedef struct usage {
  const link *writer, *readers;
} usage;

static const link *prepend(ordering *o, uint32_t event, const link *list) {
  link *head = TS_NEW(o->scratch, link);
  *head = (link){list, event};
  return head;
}

static void require(ordering *o, uint32_t event, const link *earlier) {
  for (; earlier; earlier = earlier->next)
    if (o->events[earlier->event].issue != o->events[event].issue &&
        (!o->before[event] || o->before[event]->event != earlier->event))
      o->before[event] = prepend(o, earlier->event, o->before[event]);
}

static void use(ordering *o, usage *unit, uint32_t event, bool writes) {
  require(o, event, unit->writer);
  if (writes) {
    require(o, event, unit->readers);
    *unit = (usage){prepend(o, event, NULL)};
  } else {
    unit->readers = prepend(o, event, unit->readers);
  }
}

static void find_constraints(ordering *o, uint32_t count) {
  usage *units = TS_NEW_ARRAY(o->scratch, usage, MEMORY + 1);
  for (uint32_t event = 0; event < count; event++) {
    const ts_step *step = o->events[event].step;
    for (const ts_place *place = step->places; place < step->places + step->count; place++)
      if (!place->in_frame && place->at < REGISTER_WORDS)
        for (uint32_t at = place->at; at < place->at + place->bytes / 4U; at += at < FIRST_VECTOR_WORD ? 1 : 8)
          use(o, &units[at], event, place->role != TS_READS);
    if (ts_operation_loads(step->operation) || ts_operation_stores(step->operation))
      use(o, &units[MEMORY], event, ts_operation_stores(step->operation));
  }
}

static bool same_place(ts_place a, ts_place b) { return a.in_frame == b.in_frame && a.at == b.at; }

// Makes an operation of the run use the register that `copy` would have brought to the frame, or filled from it.
static bool absorb(ts_step *steps, uint32_t count, const ts_step *copy) {
  bool latch = copy->kind == TS_STEP_LATCH;
  ts_place held = copy->places[!latch], real = copy->places[latch];
  for (ts_step *step = steps; held.in_frame && step < steps + count; step++)
    for (int i = 0; step->kind == TS_STEP_OPERATE && i < step->count; i++)
      if (same_place(step->places[i], held)) {
        step->places[i] = real;
        return true;
      }
  return false;
}

// Lets a load or a store do the work of the simple address step before it.
static bool fuse_address(const ts_step *address, ts_step *steps, uint32_t count) {
  bool post = address->operation == TS_DO_address_post;
  if (!post && address->operation != TS_DO_address_offset)
    return false;
  for (ts_step *access = steps; access < steps + count; access++) {
    if (!ts_operation_takes_address(access->operation) || !same_place(access->places[1], address->places[0]) ||
        (post && address->places[1].in_frame))
      continue;
    access->places[1] = address->places[1 + post];
    access->places[2] = address->places[2 + post];
    access->places[3] = address->places[1];
    access->count += post;
    access->operation += post;
    return true;
  }
  return false;
}

static uint16_t frame_for(ordering *o, ts_issue *issue, const ts_step *step, bool whole) {
  bool needed = false;
  for (int i = 0; i < step->count; i++)
    needed |= step->places[i].in_frame;
  if (needed && !issue->frame_word) {
    issue->frame_word = whole ? TS_CPU_WORD(scratch) : o->next_frame_word;
    o->next_frame_word += whole ? 0 : ts_align_up(issue->instruction.frame_bytes, 64) / 4;
  }
  return issue->frame_word;
}

// Emits the issue's events that are ready, as one run.
static void schedule_ready(ordering *o, ts_issue *issue) {
  const uint16_t *events = issue->events + issue->scheduled;
  ts_step steps[TS_MOST_STEPS];
  bool dropped[TS_MOST_STEPS] = {0};
  uint32_t count = 0;
  for (; issue->scheduled < issue->event_count && o->progress[events[count]] == READY; issue->scheduled++, count++) {
    steps[count] = *o->events[events[count]].step;
    o->progress[events[count]] = SCHEDULED;
  }
  for (uint32_t i = 0; i < count && !issue->instruction.overlaps_itself; i++)
    dropped[i] = steps[i].kind != TS_STEP_OPERATE && absorb(steps, count, &steps[i]);
  for (uint32_t i = 0; i < count && !issue->instruction.overlaps_itself; i++)
    dropped[i] |= fuse_address(&steps[i], steps, count);
  for (uint32_t i = 0; i < count; i++) {
    if (dropped[i])
      continue;
    ts_uop *uop = &o->uops[o->uop_count++];
    ts_step_uop(o->cpu, &steps[i], frame_for(o, issue, &steps[i], count == issue->event_count), uop);
    uop->address = issue->instruction.address;
    uop->cycle = o->events[events[i]].cycle;
    uop->log = o->events[events[i]].log;
  }
}

static bool schedule(ordering *o, uint32_t event);

// Schedules all that must precede the event. False: some of that is itself waiting for it.
static bool make_ready(ordering *o, uint32_t event) {
  if (o->progress[event] != UNSEEN)
    return o->progress[event] != VISITING;
  o->progress[event] = VISITING;
  const link *earlier = o->before[event];
  while (earlier && schedule(o, earlier->event))
    earlier = earlier->next;
  o->before[event] = earlier;
  o->progress[event] = earlier ? UNSEEN : READY;
  return !earlier;
}

// Schedules the event, and with it as much of the rest of its instruction as can go now.
static bool schedule(ordering *o, uint32_t event) {
  if (o->progress[event] == SCHEDULED)
    return true;
  ts_issue *issue = &o->issues[o->events[event].issue];
  for (uint32_t i = issue->scheduled; i < issue->event_count; i++)
    if (!make_ready(o, issue->events[i]))
      break;
  if (o->progress[event] == READY)
    schedule_ready(o, issue);
  return o->progress[event] == SCHEDULED;
}

uint32_t ts_order_events(const ts_cpu *cpu, ts_arena *scratch, ts_issue *issues, const ts_step_event *events,
                         uint32_t count, ts_uop *uops) {
  ordering o = {cpu,    scratch,      issues,
                events, .uops = uops, .next_frame_word = TS_CPU_WORD(scratch) + TS_FRAME_BYTES / 4};
  o.before = TS_NEW_ARRAY(scratch, const link *, count);
  o.progress = TS_NEW_ARRAY(scratch, uint8_t, count);
  find_constraints(&o, count);
  for (uint32_t event = 0; event < count; event++)
    schedule(&o, event); // cannot fail, since all earlier events are scheduled
  return o.uop_count;
}
