#include "sim/analysis/order.h"

enum { QUEUE_LENGTH = 64, FEWEST_STAMPS = 4, FIRST_KNOWN = 4 };

// Moments that wait to be handed over: a lock's units, a channel's tasks or tokens, a cascade's values.
typedef struct ts_moments {
  ts_moment last;
  ts_life *taker; // the last, and what it knows of the one that it took from
  ts_moment *known;
  uint32_t first, end;
  struct {
    ts_moment moment;
    int units;
  } entries[QUEUE_LENGTH];
} ts_moments;

// Word `first + i` of a pipe was sent at position `sent.position + 1 + i`.
typedef struct stamp {
  uint64_t first, count;
  ts_moment sent;
} stamp;

typedef struct ts_stamps {
  uint64_t count, mask;
  uint64_t horizon; // words, for which they are kept
  stamp ring[];
} ts_stamps;

ts_life *ts_life_begin(ts_order *order, ts_actor *actor) {
  ts_arena *arena = &order->array->arena;
  actor->life = TS_NEW(arena, ts_life);
  *actor->life = (ts_life){1, actor->id, FIRST_KNOWN - 1, TS_NEW_ARRAY(arena, ts_moment, FIRST_KNOWN), actor};
  return actor->life;
}

// What the actor does from here on is not part of what it hands over.
static inline ts_moment publish(ts_order *order, ts_actor *actor) {
  ts_life *life = actor ? ts_life_of(order, actor) : NULL;
  return (ts_moment){life, life ? life->position++ : 0};
}

static ts_moment *knowledge(ts_order *order, ts_life *learner, ts_life *of) {
  ts_moment *known;
  while ((known = &learner->known[of->id & learner->known_mask])->life && known->life != of) {
    ts_moment *old = learner->known, *end = old + learner->known_mask + 1;
    learner->known_mask += learner->known_mask + 1;
    learner->known = TS_NEW_ARRAY(&order->array->arena, ts_moment, learner->known_mask + 1);
    for (; old < end; (old++)->life = NULL) // a lock may point at the old place
      if (old->life)
        learner->known[old->life->id & learner->known_mask] = *old;
  }
  known->life = of;
  return known;
}

static inline void hand_over(ts_order *order, ts_life *learner, ts_moment *known, uint64_t position) {
  if (known->position >= position)
    return;
  ts_hand_over *entry = &order->log[order->logged++ % TS_ORDER_HISTORY];
  entry->from.life = known->life;
  entry->from.position = known->position = position;
  entry->to.life = learner;
  entry->to.position = ++learner->position;
}

static TS_NEVER_INLINE void learn_anew(ts_order *order, ts_actor *actor, ts_moment moment) {
  ts_life *learner = ts_life_of(order, actor);
  hand_over(order, learner, knowledge(order, learner, moment.life), moment.position);
}

static inline void learn(ts_order *order, ts_actor *actor, ts_moment moment) {
  if (!actor || !moment.life)
    return;
  ts_life *learner = actor->life;
  ts_moment *known = learner ? &learner->known[moment.life->id & learner->known_mask] : NULL;
  if (TS_LIKELY(known && known->life == moment.life))
    hand_over(order, learner, known, moment.position);
  else if (moment.life != learner)
    learn_anew(order, actor, moment);
}

uint64_t ts_order_search(ts_order *order, ts_life *asker, ts_moment wanted, uint64_t mark) {
  if (order->logged - mark > TS_ORDER_HISTORY)
    return wanted.position;
  uint64_t *known = &knowledge(order, asker, wanted.life)->position, search = ++order->searches;
  asker->reach = UINT64_MAX;
  asker->search = search;
  for (uint64_t i = order->logged; i-- > mark && *known < wanted.position;) {
    const ts_hand_over *entry = &order->log[i % TS_ORDER_HISTORY];
    ts_life *from = entry->from.life;
    if (entry->to.life->search != search || entry->to.life->reach < entry->to.position)
      continue;
    from->reach = from->search == search ? TS_MAX(from->reach, entry->from.position) : entry->from.position;
    from->search = search;
    if (from == wanted.life)
      *known = TS_MAX(*known, from->reach);
  }
  return *known;
}

// Queues.

static inline ts_moments *queue_at(ts_order *order, ts_moments **slot) {
  return *slot ? *slot : (*slot = TS_NEW(&order->array->arena, ts_moments));
}

// A full queue loses its oldest, which only makes later ones be handed over sooner.
static inline void offer(ts_moments *queue, ts_moment moment, int units) {
  queue->last = moment;
  if (units <= 0)
    return;
  if (queue->first == queue->end) // so that it stays in the cache
    queue->first = queue->end = 0;
  else
    queue->first += queue->end - queue->first == QUEUE_LENGTH;
  queue->entries[queue->end % QUEUE_LENGTH].moment = moment;
  queue->entries[queue->end++ % QUEUE_LENGTH].units = units;
}

static void take(ts_order *order, ts_actor *actor, ts_moments *queue, int units) {
  if (!units) // it waited for a value, which all the releases so far have made
    for (uint32_t i = queue->first; i != queue->end; i++)
      learn(order, actor, queue->entries[i % QUEUE_LENGTH].moment);
  while (units > 0 && queue->first != queue->end) {
    __typeof__(*queue->entries) *oldest = &queue->entries[queue->first % QUEUE_LENGTH];
    int taken = TS_MIN(units, oldest->units);
    learn(order, actor, oldest->moment);
    units -= taken;
    queue->first += !(oldest->units -= taken);
  }
}

// Locks. Nearly every use is of one unit, by an actor that has used the lock before.

static TS_NEVER_INLINE void notice_any_use(ts_order *order, const ts_event *event) {
  ts_lock *lock = event->subject;
  ts_moments *queue = queue_at(order, &lock->history);
  bool counts = order->array->device->model->semaphore_locks;
  if (event->kind == TS_EVENT_ACQUIRE) {
    take(order, event->actor, queue, (int)event->amount);
    if (!counts || !event->amount)
      learn(order, event->actor, queue->last);
    return;
  }
  if (event->kind == TS_EVENT_LOCK_SET)
    queue->first = queue->end;
  if (event->amount < 0)
    take(order, NULL, queue, (int)-event->amount);
  offer(queue, publish(order, event->actor), counts ? (int)event->amount : 0);
}

static TS_NEVER_INLINE void meet(ts_order *order, ts_actor *actor, ts_moments *queue, ts_moment moment) {
  learn(order, actor, moment);
  if (actor && moment.life && moment.life != actor->life)
    queue->known = knowledge(order, queue->taker = actor->life, moment.life);
}

static void notice_acquire(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_order *order = (ts_order *)observer;
  ts_moments *queue = ((ts_lock *)event->subject)->history;
  const ts_moment *moment;
  if (queue && !array->semaphores) {
    moment = &queue->last;
  } else if (queue && queue->first != queue->end &&
             queue->entries[queue->first % QUEUE_LENGTH].units == event->amount) {
    moment = &queue->entries[queue->first++ % QUEUE_LENGTH].moment;
  } else {
    notice_any_use(order, event);
    return;
  }
  if (moment->life && queue->taker && queue->taker->actor == event->actor && queue->known->life == moment->life)
    hand_over(order, queue->taker, queue->known, moment->position);
  else
    meet(order, event->actor, queue, *moment);
}

static void notice_release(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_moments *queue = ((ts_lock *)event->subject)->history;
  ts_life *life = event->actor ? event->actor->life : NULL;
  if (queue && life && event->amount > 0)
    offer(queue, (ts_moment){life, life->position++}, array->semaphores ? (int)event->amount : 0);
  else
    notice_any_use((ts_order *)observer, event);
}

// Streams.

static inline ts_moment moment_before(const stamp *words, uint64_t index) {
  return (ts_moment){words->sent.life, words->sent.position + TS_MIN(index - words->first, words->count)};
}

static inline bool is_wanted(const ts_pipe *pipe, const stamp *words) {
  return words->sent.life && words->first + words->count + pipe->history->horizon >= pipe->put;
}

// A shim's jobs are long, and their first words are of interest (ts_order_receive).
static void grow_ring(ts_order *order, ts_pipe *pipe) {
  const ts_stamps *old = pipe->history;
  uint64_t size = old ? 2 * (old->mask + 1) : FEWEST_STAMPS;
  ts_stamps *stamps = pipe->history = ts_alloc(&order->array->arena, sizeof(ts_stamps) + size * sizeof(stamp));
  stamps->mask = size - 1;
  stamps->horizon = pipe->word_mask;
  TS_EACH(reader, &pipe->readers)
    if ((*reader)->actor && (*reader)->actor->tile->kind == TS_TILE_SHIM)
      stamps->horizon = pipe->word_mask + TS_DDR_GRANT_WORDS;
  if (old)
    for (uint64_t i = old->count - TS_MIN(old->count, old->mask + 1); i < old->count; i++)
      stamps->ring[stamps->count++] = old->ring[i & old->mask];
}

// Before the oldest stamp goes, it is handed to any long job that would still have needed it.
static TS_NEVER_INLINE void make_room(ts_order *order, ts_pipe *pipe) {
  const ts_stamps *stamps = pipe->history;
  const stamp *oldest = stamps ? &stamps->ring[stamps->count & stamps->mask] : NULL;
  if (!oldest || (is_wanted(pipe, oldest) && stamps->mask < 2 * stamps->horizon)) {
    grow_ring(order, pipe);
    return;
  }
  TS_EACH(reader, &pipe->readers)
    if ((*reader)->active && (*reader)->job.walk && (*reader)->taken - (*reader)->moved < oldest->first + oldest->count)
      learn(order, (*reader)->actor, moment_before(oldest, (*reader)->taken));
}

static TS_ALWAYS_INLINE void add_stamp(ts_order *order, ts_pipe *pipe, ts_moment sent, uint64_t count) {
  ts_stamps *stamps = pipe->history;
  const stamp *oldest = stamps ? &stamps->ring[stamps->count & stamps->mask] : NULL;
  if (TS_UNLIKELY(!oldest || is_wanted(pipe, oldest) ||
                  oldest->sent.life != stamps->ring[(stamps->count + 1) & stamps->mask].sent.life)) {
    make_room(order, pipe);
    stamps = pipe->history;
  }
  stamps->ring[stamps->count++ & stamps->mask] = (stamp){pipe->put, count, sent};
}

void ts_order_send(ts_order *order, ts_life *sender, ts_pipe *pipe, uint64_t words) {
  ts_moment sent = {sender, sender->position};
  sender->position += words + 1;
  add_stamp(order, pipe, sent, words);
}

// The stamp of the word before `index`, searching down from stamp `*from`; NULL if there is none.
static inline const stamp *stamp_before(const ts_stamps *stamps, uint64_t index, uint64_t *from) {
  for (; *from && stamps->count - *from <= stamps->mask; --*from)
    if (stamps->ring[(*from - 1) & stamps->mask].first < index)
      return &stamps->ring[(*from - 1) & stamps->mask];
  return NULL;
}

static void forward(ts_order *order, const ts_mover *mover) {
  const ts_stamps *stamps = mover->input ? mover->input->history : NULL;
  uint64_t from = stamps ? stamps->count : 0;
  const stamp *words = stamp_before(stamps, mover->taken + 1, &from);
  for (uint32_t i = 0; words && i < mover->job.output_count; i++)
    add_stamp(order, mover->job.outputs[i], moment_before(words, mover->taken),
              words->count - TS_MIN(mover->taken - words->first, words->count));
}

bool ts_order_receive(ts_order *order, const ts_mover *mover, uint64_t words) {
  const ts_stamps *stamps = mover->input ? mover->input->history : NULL;
  uint64_t from = stamps ? stamps->count : 0, start = mover->taken - mover->moved, end = start + words;
  const ts_life *last = NULL;
  for (const stamp *sent; end > start && (sent = stamp_before(stamps, end, &from)); end = sent->first, from--)
    if (sent->sent.life != last) {
      last = sent->sent.life;
      learn(order, mover->actor, moment_before(sent, end));
      if (mover->input->source) // its later words come after its earlier ones
        break;
    }
  return last;
}

static void notice_job_start(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_order *order = (ts_order *)observer;
  const ts_mover *mover = event->subject;
  (void)array;
  if (mover->job.output_count && mover->reads)
    forward(order, mover);
  else if (mover->job.output_count)
    ts_order_send(order, ts_life_of(order, mover->actor), mover->job.outputs[0], mover->job.length);
}

// The controller.

static void learn_from_poll(ts_order *order, ts_actor *controller) {
  ts_array *array = order->array;
  ts_tile *tile = ts_tile_at(array, ts_address_tile(array->device, order->polled));
  ts_register polled = ts_register_at(tile->registers, ts_address_offset(array->device, order->polled));
  if (polled.kind == TS_REG_CHANNEL_STATUS)
    learn(order, controller, ts_life_of(order, &tile->channels[polled.direction][polled.index]->actor)->last_task);
  else if (polled.kind == TS_REG_LOCK_VALUE)
    take(order, controller, queue_at(order, &tile->locks[polled.index].history), 0);
  else if (tile->core)
    learn(order, controller, publish(order, &tile->core->actor));
}

static void notice_op(ts_order *order, const ts_event *event) {
  const ts_txn_op *op = &order->array->controller.op;
  if (order->polled && event->amount)
    learn_from_poll(order, event->actor);
  order->polled = op->opcode == TS_TXN_MASK_POLL ? op->address : 0;
  if (!event->amount)
    TS_EACH(actor, &order->array->actors)
      learn(order, event->actor, publish(order, *actor));
}

static void notice(ts_observer *observer, ts_array *array, const ts_event *event) {
  ts_order *order = (ts_order *)observer;
  (void)array;
  ts_actor *actor = event->actor, *other = event->subject;
  const ts_channel *channel = (const ts_channel *)actor;
  switch (event->kind) {
  case TS_EVENT_LOCK_SET: notice_any_use(order, event); break;
  case TS_EVENT_TASK_PUSH: {
    ts_moment pushed = publish(order, actor);
    ts_moments *tasks = queue_at(order, &ts_life_of(order, other)->incoming);
    tasks->first =
        tasks->end - TS_MIN(tasks->end - tasks->first, ((const ts_channel *)other)->queued - 1); // a reset drops some
    offer(tasks, pushed, 1);
    break;
  }
  case TS_EVENT_TASK_START: take(order, actor, queue_at(order, &ts_life_of(order, actor)->incoming), 1); break;
  case TS_EVENT_TASK_END:
  case TS_EVENT_CASCADE_PUT: {
    ts_moment now = publish(order, actor);
    ts_moments *queue = queue_at(order, &now.life->outgoing);
    now.life->last_task = now;
    if (event->kind == TS_EVENT_TASK_END && !channel->tokens)
      queue->first = queue->end;
    offer(queue, now, event->kind == TS_EVENT_CASCADE_PUT || event->amount);
    break;
  }
  case TS_EVENT_TOKEN_TAKEN:
  case TS_EVENT_CASCADE_GET: take(order, actor, queue_at(order, &ts_life_of(order, other)->outgoing), 1); break;
  case TS_EVENT_CORE_CONTROL:
    learn(order, event->amount ? other : actor, publish(order, event->amount ? actor : other));
    break;
  case TS_EVENT_CONTROLLER_OP: notice_op(order, event); break;
  default: break;
  }
}

ts_order *ts_order_watch(ts_array *array) {
#define KIND(name) (1u << TS_EVENT_##name)
  uint32_t kinds = KIND(LOCK_SET) | KIND(TASK_PUSH) | KIND(TASK_START) | KIND(TASK_END) | KIND(TOKEN_TAKEN) |
                   KIND(CASCADE_PUT) | KIND(CASCADE_GET) | KIND(CORE_CONTROL) | KIND(CONTROLLER_OP);
  ts_order *order = TS_NEW(&array->arena, ts_order);
  *order = (ts_order){{notice, kinds}, array, TS_NEW_ARRAY(&array->arena, ts_hand_over, TS_ORDER_HISTORY)};
  ts_array_observe(array, &order->observer);
  ts_array_listen(array, TS_EVENT_ACQUIRE, TS_ALL_ROLES, notice_acquire, &order->observer);
  ts_array_listen(array, TS_EVENT_RELEASE, TS_ALL_ROLES, notice_release, &order->observer);
  ts_array_listen(array, TS_EVENT_JOB_START, 1 << TS_ROLE_OTHER | 1 << TS_ROLE_ROUTER, notice_job_start,
                  &order->observer);
  return order;
}
