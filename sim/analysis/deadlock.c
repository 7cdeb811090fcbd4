// Follows the waits from the sequence, or from a core, until they close a cycle or reach something that will never act.
// The message puts that cause first, then the chain that leads to it, then a repair.
#include "sim/analysis/deadlock.h"

#include "sim/analysis/describe.h"
#include "sim/analysis/waits.h"
#include "sim/array/names.h"

#include <inttypes.h>

#define SAY(...) ts_format(&array->arena, __VA_ARGS__)

enum { MOST_STEPS_SHOWN = 14 };

typedef struct chain {
  ts_actors steps;
  size_t cycle_start; // the step that the last one waits for; steps.count if there is no cycle
} chain;

// Of several that could help, one that is in the middle of something says most about the hang.
static int interest(ts_array *array, const ts_actor *actor, int depth) {
  if (actor->activity != TS_IDLE)
    return 2;
  ts_actors next = depth ? ts_awaited(array, actor) : (ts_actors){0};
  int best = next.count && actor->kind == TS_ACTOR_CHANNEL;
  TS_EACH(other, &next)
    if (actor->kind == TS_ACTOR_ROUTER) {
      int further = interest(array, *other, depth - 1);
      best = TS_MAX(best, further);
    }
  return best;
}

static chain follow(ts_array *array, ts_actor *start) {
  enum { LOOK_AHEAD = 8 };
  size_t *place = TS_NEW_ARRAY(&array->arena, size_t, array->actors.count);
  chain found = {0};
  for (ts_actor *actor = start; actor;) {
    if (place[actor->id]) {
      found.cycle_start = place[actor->id] - 1;
      return found;
    }
    TS_PUSH(&array->arena, &found.steps, actor);
    place[actor->id] = found.steps.count;
    ts_actors next = ts_awaited(array, actor);
    actor = next.count ? next.items[0] : NULL;
    TS_EACH(other, &next)
      if (*other != actor && interest(array, *other, LOOK_AHEAD) > interest(array, actor, LOOK_AHEAD))
        actor = *other;
  }
  found.cycle_start = found.steps.count;
  return found;
}

static bool has_cycle(const chain *found) { return found->cycle_start < found->steps.count; }

// Packet ports only pass a wait along, unless they make one packet wait for another.
static bool is_worth_showing(const chain *found, size_t step) {
  const ts_actor *actor = found->steps.items[step], *before = step ? found->steps.items[step - 1] : NULL;
  return actor->kind != TS_ACTOR_ROUTER || actor->activity == TS_WAIT_ARBITER || step + 1 == found->steps.count ||
         (before && before->activity == TS_WAIT_ARBITER);
}

static void note_actor(ts_array *array, const ts_actor *actor) {
  ts_note(array->diags, ts_actor_loc(array, actor), "%s %s", ts_actor_name(array, actor),
          ts_describe_wait(array, actor));
}

static void note_chain(ts_array *array, const chain *found) {
  size_t count = 0, shown = 0;
  for (size_t i = 0; i < found->steps.count; i++)
    count += is_worth_showing(found, i);
  for (size_t i = 0; i < found->steps.count; i++) {
    if (!is_worth_showing(found, i))
      continue;
    bool in_gap = count > MOST_STEPS_SHOWN && shown >= 2 && shown < count - (MOST_STEPS_SHOWN - 3);
    if (!in_gap)
      note_actor(array, found->steps.items[i]);
    else if (shown == 2)
      ts_note(array->diags, TS_NOWHERE, "%zu more each wait for the next", count - (MOST_STEPS_SHOWN - 1));
    shown++;
  }
}

// The fifo, channel or lock at the heart of an actor's wait.
static const char *subject_of(ts_array *array, const ts_actor *actor) {
  const ts_lock *lock = actor->activity == TS_WAIT_LOCK ? actor->culprit : NULL;
  const ts_symbol *symbol = lock ? ts_find_symbol(array, TS_SYMBOL_LOCK, lock->tile, lock->id) : NULL;
  const char *label = actor->kind == TS_ACTOR_CHANNEL ? ts_channel_label(array, (const ts_channel *)actor) : NULL;
  if (symbol && (symbol->fifo || symbol->name))
    return symbol->fifo ? SAY("@%s", symbol->fifo) : SAY("lock '%s'", symbol->name);
  return lock ? ts_lock_name(array, lock) : label ? SAY("@%s", label) : NULL;
}

static const char *subjects_from(ts_array *array, const chain *found, size_t first) {
  enum { MOST_SUBJECTS = 12 };
  ts_map seen = {0};
  ts_text list = {&array->arena};
  for (size_t i = found->steps.count; i-- > first && seen.count < MOST_SUBJECTS;) {
    const char *subject = subject_of(array, found->steps.items[i]);
    if (subject && !ts_map_get_name(&seen, subject)) {
      *ts_map_slot_name(&array->arena, &seen, subject) = &list;
      ts_putf(&list, "%s%s", list.count ? ", " : "", subject);
    }
  }
  return list.count ? list.items : "streams";
}

typedef struct verdict {
  ts_loc loc;
  const char *cause, *repair;
} verdict;

// The last step before the end that is not a packet port.
static const ts_actor *last_victim(const chain *found) {
  size_t i = found->steps.count - 1;
  while (i && found->steps.items[--i]->kind == TS_ACTOR_ROUTER) {
  }
  return found->steps.items[i];
}

static verdict judge_cycle(ts_array *array, const chain *found) {
  const ts_actor *last = *TS_LAST(&found->steps), *first = found->steps.items[found->cycle_start];
  if (first->kind == TS_ACTOR_CONTROLLER) {
    const ts_lock *lock = last->activity == TS_WAIT_LOCK ? last->culprit : NULL;
    const ts_txn_origin *later =
        lock ? ts_later_write(array, lock->tile, ts_register_offset(lock->tile->registers, TS_REG_LOCK_VALUE, lock->id))
             : ts_later_push(array, (const ts_channel *)last);
    const char *what = lock          ? SAY("sets %s", ts_lock_name(array, lock))
                       : later->name ? SAY("starts @%s", later->name)
                                     : SAY("starts %s", ts_actor_name(array, last));
    return (verdict){ts_actor_loc(array, first),
                     SAY("the sequence %s before it %s%s, which that depends on", ts_describe_wait(array, first), what,
                         later->loc.line ? SAY(" on line %u", later->loc.line) : ""),
                     SAY("move the op that %s ahead of the wait", what)};
  }
  const ts_actor *blamed = first;
  const char *repair = "break the cycle: acquire in one order everywhere, and release as much as is acquired";
  for (size_t i = found->cycle_start; i < found->steps.count; i++) {
    const ts_actor *actor = found->steps.items[i];
    if (actor->kind == TS_ACTOR_CORE && blamed->kind != TS_ACTOR_CORE)
      blamed = actor;
    if (actor->kind == TS_ACTOR_ROUTER && actor->activity != TS_IDLE)
      repair = "a stalled packet blocks those behind it: send them in the order that they are needed, give the "
               "receiver room for the stalled one, or separate the flows";
  }
  return (verdict){ts_actor_loc(array, blamed),
                   SAY("a cycle of waits through %s", subjects_from(array, found, found->cycle_start)), repair};
}

static verdict judge_idle_channel(ts_array *array, const chain *found, const ts_channel *channel) {
  const ts_actor *victim = last_victim(found);
  const char *name = ts_actor_name(array, &channel->actor), *state = ts_describe_wait(array, &channel->actor);
  if (victim->activity == TS_WAIT_TOKEN)
    return (verdict){ts_actor_loc(array, victim),
                     SAY("the sequence waits for a token from %s, which %s", name,
                         channel->tasks ? SAY("%s, and has no token left to give", state) : state),
                     channel->tasks ? "set issue_token on one task for each wait"
                                    : "start a task on it before the wait"};
  ts_loc loc = ts_actor_loc(array, &channel->actor);
  return (verdict){loc.source ? loc : ts_actor_loc(array, victim),
                   SAY("%s %s, but %s %s", name, state, ts_actor_name(array, victim), ts_describe_wait(array, victim)),
                   channel->tasks
                       ? "make the lengths agree: a transfer must be a whole number of the receiver's objects, "
                         "and enough for all that the cores and the output take"
                       : "start a transfer on it"};
}

// A fifo's locks are the compiler's, so the repair is in terms of the fifo.
static const char *repair_for_release(ts_array *array, const ts_lock *lock) {
  const ts_symbol *symbol = ts_find_symbol(array, TS_SYMBOL_LOCK, lock->tile, lock->id);
  if (!symbol || !symbol->fifo)
    return "add the missing release, or give the lock a higher initial value";
  if (lock->tile->kind == TS_TILE_MEM)
    return SAY("a memory tile has no core to release @%s, so join it to another fifo with aie.objectfifo.link",
               symbol->fifo);
  return SAY("add the missing aie.objectfifo.release of @%s to the core at that end", symbol->fifo);
}

static verdict judge_end(ts_array *array, const chain *found) {
  const ts_actor *last = *TS_LAST(&found->steps), *victim = last_victim(found);
  if (last->kind == TS_ACTOR_CHANNEL && last->activity == TS_IDLE)
    return judge_idle_channel(array, found, (const ts_channel *)last);
  verdict result = {ts_actor_loc(array, last), SAY("%s %s", ts_actor_name(array, last), ts_describe_wait(array, last))};
  if (last->activity == TS_WAIT_LOCK) {
    result.cause = SAY("%s, and nothing else releases it", result.cause);
    result.repair = repair_for_release(array, last->culprit);
  } else if (last->kind == TS_ACTOR_CORE && last->activity == TS_IDLE) {
    result.cause = SAY("%s, but %s %s", result.cause, ts_actor_name(array, victim), ts_describe_wait(array, victim));
    result.repair = "make the core acquire and release as many objects as the sequence moves";
  } else if (last->activity == TS_BUSY) {
    result.repair = "check what ends its loop; if it polls memory, nothing is left that could write there";
  } else if (last->activity == TS_STREAMING) {
    result.repair = "add the flow that is missing, or check its channel numbers";
  }
  return result;
}

// Without a sequence, a core that waits for more input has merely finished. It is stuck only if every wait that it
// leads to leads on again, and one leads back.
static bool is_trapped(ts_array *array, ts_actor *core, bool *escapes) {
  ts_actors reached = {0};
  bool *seen = TS_NEW_ARRAY(&array->arena, bool, array->actors.count);
  TS_PUSH(&array->arena, &reached, core);
  for (size_t i = 0; i < reached.count; i++) {
    ts_actors next = escapes[reached.items[i]->id] ? (ts_actors){0} : ts_awaited(array, reached.items[i]);
    if (!next.count) {
      escapes[core->id] = true;
      return false;
    }
    TS_EACH(actor, &next)
      if (!seen[(*actor)->id]) {
        seen[(*actor)->id] = true;
        TS_PUSH(&array->arena, &reached, *actor);
      }
  }
  return seen[core->id];
}

static ts_actor *stuck_actor(ts_array *array) {
  if (array->controller.txn)
    return &array->controller.actor;
  bool *escapes = TS_NEW_ARRAY(&array->arena, bool, array->actors.count);
  TS_EACH(actor, &array->actors)
    if ((*actor)->kind == TS_ACTOR_CORE && (*actor)->activity != TS_IDLE &&
        ((*actor)->wake != TS_NEVER || is_trapped(array, *actor, escapes)))
      return *actor;
  return NULL;
}

ts_fifo_names ts_explain_rest(ts_array *array) {
  ts_fifo_names full = {0};
  ts_actor *start = stuck_actor(array);
  if (!start)
    return full;
  chain found = follow(array, start);
  verdict result = has_cycle(&found) ? judge_cycle(array, &found) : judge_end(array, &found);
  ts_fail(array->diags, TS_DEADLOCK, "deadlock", result.loc, "deadlock: %s", result.cause);
  ts_note(array->diags, TS_NOWHERE, "nothing has moved since cycle %" PRIu64 "; the waits run through %s",
          array->last_activity - TS_MIN(array->start, array->last_activity), subjects_from(array, &found, 0));
  note_chain(array, &found);
  if (result.repair)
    ts_note(array->diags, TS_NOWHERE, "likely repair: %s", result.repair);
  for (size_t i = found.cycle_start; i < found.steps.count; i++) {
    const ts_actor *actor = found.steps.items[i];
    const char *fifo =
        actor->activity == TS_WAIT_LOCK ? ts_lock_fifo(array, actor->culprit, TS_LOCK_COUNTS_FREE) : NULL;
    if (fifo)
      TS_PUSH(&array->arena, &full, fifo);
  }
  return full;
}

void ts_explain_activity(ts_array *array) {
  if (array->controller.txn) {
    chain found = follow(array, &array->controller.actor);
    note_chain(array, &found);
    return;
  }
  int shown = 0;
  TS_EACH(actor, &array->actors)
    if ((*actor)->activity != TS_IDLE && (*actor)->kind != TS_ACTOR_ROUTER && shown++ < MOST_STEPS_SHOWN)
      note_actor(array, *actor);
}

ts_actors ts_chain_of_waits(ts_array *array, ts_actor *start, size_t *cycle_start) {
  chain found = follow(array, start ? start : stuck_actor(array));
  *cycle_start = found.cycle_start;
  return found.steps;
}
