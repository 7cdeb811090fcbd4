#include "sim/analysis/order.h"

enum { QUEUE_LENGTH = 64, FEWEST_STAMPS = 128 };

// Moments that wait to be handed over: a lock's units, a channel's tasks or tokens, a cascade's values.
typedef struct ts_moments {
  struct {
    ts_moment moment;
    int units;
  } entries[QUEUE_LENGTH];
  uint32_t first, end;
  ts_moment last;
} ts_moments;

// Word `first + i` of a pipe was sent at position `sent.position + 1 + i`.
typedef struct stamp {
  uint64_t first, count;
  ts_moment sent;
} stamp;

typedef struct ts_stamps {
  uint64_t count, mask;
  stamp ring[];
} ts_stamps;

typedef struct life {
  uint64_t position;
  TS_VEC(ts_moment) known;
  ts_moments *incoming, *outgoing; // a channel's tasks, and its tokens or a core's cascade
  ts_moment last_task;
  uint64_t reach, search; // how much of it leads to the asker, in that search
} life;

typedef struct hand_over {
  uint64_t from_position, to_position;
  uint32_t from, to;
} hand_over;

struct ts_order {
  ts_observer observer;
  ts_array *array;
  TS_VEC(life) lives; // by actor id
  hand_over *log;
  uint64_t logged, searches;
  uint32_t polled; // the address that the controller's last op polled, or 0
};

static inline life *life_of(ts_order *order, const ts_actor *actor) {
  while (TS_UNLIKELY(actor->id >= order->lives.count))
    TS_PUSH(&order->array->arena, &order->lives, (life){1});
  return &order->lives.items[actor->id];
}

ts_moment ts_order_now(ts_order *order, const ts_actor *actor) {
  return (ts_moment){actor, life_of(order, actor)->position};
}

uint64_t ts_order_mark(const ts_order *order) { return order->logged; }

// What the actor does from here on is not part of what it hands over.
static inline ts_moment publish(ts_order *order, const ts_actor *actor) {
  return actor ? (ts_moment){actor, life_of(order, actor)->position++} : (ts_moment){0};
}

static inline uint64_t *knowledge(ts_order *order, life *learner, const ts_actor *of) {
  TS_EACH(moment, &learner->known)
    if (moment->actor == of)
      return &moment->position;
  TS_PUSH(&order->array->arena, &learner->known, (ts_moment){of});
  return &TS_LAST(&learner->known)->position;
}

uint64_t ts_order_known(ts_order *order, const ts_actor *actor, const ts_actor *other) {
  return *knowledge(order, life_of(order, actor), other);
}

static void learn(ts_order *order, const ts_actor *actor, ts_moment moment) {
  if (!actor || !moment.actor || moment.actor == actor)
    return;
  life *learner = life_of(order, actor);
  uint64_t *known = knowledge(order, learner, moment.actor);
  if (*known >= moment.position)
    return;
  *known = moment.position;
  order->log[order->logged++ % TS_ORDER_HISTORY] =
      (hand_over){moment.position, ++learner->position, moment.actor->id, actor->id};
}

uint64_t ts_order_search(ts_order *order, const ts_actor *actor, ts_moment wanted, uint64_t mark) {
  life_of(order, wanted.actor);
  life *asker = life_of(order, actor), *lives = order->lives.items, *target = &lives[wanted.actor->id];
  uint64_t *known = knowledge(order, asker, wanted.actor), search = ++order->searches;
  if (order->logged - mark > TS_ORDER_HISTORY)
    return wanted.position;
  asker->reach = UINT64_MAX;
  asker->search = search;
  for (uint64_t i = order->logged; i-- > mark && *known < wanted.position;) {
    const hand_over *entry = &order->log[i % TS_ORDER_HISTORY];
    life *from = &lives[entry->from];
    if (lives[entry->to].search != search || lives[entry->to].reach < entry->to_position)
      continue;
    from->reach = from->search == search ? TS_MAX(from->reach, entry->from_position) : entry->from_position;
    from->search = search;
    if (from == target)
      *known = TS_MAX(*known, from->reach);
  }
  return *known;
}

// Queues.

static ts_moments *queue_at(ts_order *order, ts_moments **slot) {
  return *slot ? *slot : (*slot = TS_NEW(&order->array->arena, ts_moments));
}

// A full queue loses its oldest, which only makes later ones be handed over sooner.
static void offer(ts_moments *queue, ts_moment moment, int units) {
  queue->last = moment;
  if (units <= 0)
    return;
  queue->first += queue->end - queue->first == QUEUE_LENGTH;
  queue->entries[queue->end % QUEUE_LENGTH].moment = moment;
  queue->entries[queue->end++ % QUEUE_LENGTH].units = units;
}

static void take(ts_order *order, const ts_actor *actor, ts_moments *queue, int units) {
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

static void notice_lock(ts_order *order, const ts_event *event) {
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

// Streams.

static ts_moment moment_before(const stamp *words, uint64_t index) {
  return (ts_moment){words->sent.actor, words->sent.position + TS_MIN(index - words->first, words->count)};
}

static void add_stamp(ts_order *order, ts_pipe *pipe, ts_moment sent, uint64_t count) {
  if (!pipe->history) {
    uint64_t size = TS_MAX(2 * (pipe->mask + 1), FEWEST_STAMPS);
    pipe->history = ts_alloc(&order->array->arena, sizeof(ts_stamps) + size * sizeof(stamp));
    pipe->history->mask = size - 1;
  }
  ts_stamps *stamps = pipe->history;
  stamp *oldest = &stamps->ring[stamps->count++ & stamps->mask];
  if (oldest->sent.actor != stamps->ring[stamps->count & stamps->mask].sent.actor) // a long job may still need it
    TS_EACH(reader, &pipe->readers)
      if ((*reader)->active && (*reader)->job.walk &&
          (*reader)->taken - (*reader)->moved < oldest->first + oldest->count)
        learn(order, (*reader)->actor, moment_before(oldest, (*reader)->taken));
  *oldest = (stamp){pipe->put, count, sent};
}

static void send(ts_order *order, const ts_actor *actor, ts_pipe *pipe, uint64_t count) {
  life *sender = life_of(order, actor);
  add_stamp(order, pipe, (ts_moment){actor, sender->position}, count);
  sender->position += count + 1;
}

// The stamp of the word before `index`, searching down from stamp `*from`; NULL if there is none.
static const stamp *stamp_before(const ts_stamps *stamps, uint64_t index, uint64_t *from) {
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

static void receive(ts_order *order, const ts_mover *mover) {
  const ts_stamps *stamps = mover->input ? mover->input->history : NULL;
  uint64_t from = stamps ? stamps->count : 0, start = mover->taken - mover->moved;
  const stamp *words;
  for (uint64_t end = mover->taken; end > start && (words = stamp_before(stamps, end, &from)); end = words->first)
    learn(order, mover->actor, moment_before(words, end));
}

// The controller.

static void learn_from_poll(ts_order *order, const ts_actor *controller) {
  ts_array *array = order->array;
  ts_tile *tile = ts_tile_at(array, ts_address_tile(array->device, order->polled));
  ts_register polled = ts_register_at(tile->registers, ts_address_offset(array->device, order->polled));
  if (polled.kind == TS_REG_CHANNEL_STATUS)
    learn(order, controller, life_of(order, &tile->channels[polled.direction][polled.index]->actor)->last_task);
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
  const ts_actor *actor = event->actor, *other = event->subject;
  const ts_channel *channel = (const ts_channel *)actor;
  const ts_mover *mover = event->subject;
  switch (event->kind) {
  case TS_EVENT_ACQUIRE:
  case TS_EVENT_RELEASE:
  case TS_EVENT_LOCK_SET: notice_lock(order, event); break;
  case TS_EVENT_TASK_PUSH: {
    ts_moment pushed = publish(order, actor);
    ts_moments *tasks = queue_at(order, &life_of(order, other)->incoming);
    tasks->first =
        tasks->end - TS_MIN(tasks->end - tasks->first, ((const ts_channel *)other)->queued - 1); // a reset drops some
    offer(tasks, pushed, 1);
    break;
  }
  case TS_EVENT_TASK_START: take(order, actor, queue_at(order, &life_of(order, actor)->incoming), 1); break;
  case TS_EVENT_TASK_END:
  case TS_EVENT_CASCADE_PUT: {
    ts_moment now = publish(order, actor);
    ts_moments *queue = queue_at(order, &life_of(order, actor)->outgoing);
    life_of(order, actor)->last_task = now;
    if (event->kind == TS_EVENT_TASK_END && !channel->tokens)
      queue->first = queue->end;
    offer(queue, now, event->kind == TS_EVENT_CASCADE_PUT || event->amount);
    break;
  }
  case TS_EVENT_TOKEN_TAKEN:
  case TS_EVENT_CASCADE_GET: take(order, actor, queue_at(order, &life_of(order, other)->outgoing), 1); break;
  case TS_EVENT_BD_START:
    if (channel->direction == TS_MM2S && channel->transfer.length)
      send(order, actor, channel->pipe, channel->transfer.length);
    break;
  case TS_EVENT_JOB_START:
    if (actor->kind == TS_ACTOR_ROUTER)
      forward(order, mover);
    else if (actor->kind != TS_ACTOR_CHANNEL && !mover->reads)
      send(order, actor, mover->job.outputs[0], mover->job.length);
    break;
  case TS_EVENT_JOB_END:
    if (mover->reads && actor->kind != TS_ACTOR_ROUTER)
      receive(order, mover);
    break;
  case TS_EVENT_CORE_CONTROL:
    learn(order, event->amount ? other : actor, publish(order, event->amount ? actor : other));
    break;
  case TS_EVENT_CONTROLLER_OP: notice_op(order, event); break;
  default: break;
  }
}

ts_order *ts_order_watch(ts_array *array) {
#define KIND(name) (1u << TS_EVENT_##name)
  uint32_t kinds = KIND(ACQUIRE) | KIND(RELEASE) | KIND(LOCK_SET) | KIND(TASK_PUSH) | KIND(TASK_START) |
                   KIND(TASK_END) | KIND(TOKEN_TAKEN) | KIND(BD_START) | KIND(JOB_START) | KIND(JOB_END) |
                   KIND(CASCADE_PUT) | KIND(CASCADE_GET) | KIND(CORE_CONTROL) | KIND(CONTROLLER_OP);
  ts_order *order = TS_NEW(&array->arena, ts_order);
  *order = (ts_order){{notice, kinds}, array, .log = TS_NEW_ARRAY(&array->arena, hand_over, TS_ORDER_HISTORY)};
  ts_array_observe(array, &order->observer);
  return order;
}
