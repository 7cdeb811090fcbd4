// What is selected, in words: why it waits, and the inside of its tile. With nothing selected, the run as a whole.
#include "viz/draw/scene.h"

#include <math.h>

typedef struct sheet {
  ts_canvas *canvas;
  const ts_scene *scene;
  const ts_shown_run *run;
  ts_rect column;
} sheet;

#define SAY(...) ts_format(page->canvas->arena, __VA_ARGS__)

static ts_style body(const sheet *page) { return (ts_style){12, page->canvas->theme->ink}; }
static ts_style aside(const sheet *page) { return (ts_style){11, page->canvas->theme->faint}; }

static void heading(sheet *page, const char *text) {
  ts_cut_top(&page->column, 6);
  ts_rect line = ts_cut_top(&page->column, 20);
  ts_cut_left(&line, ts_label(page->canvas, line, (ts_style){11, page->canvas->theme->faint, TS_BOLD}, text) + 8);
  ts_fill(page->canvas, (ts_rect){line.x, line.y + 10, line.w, 1}, page->canvas->theme->well);
}

static void numbered_entry(sheet *page, size_t number, ts_colour colour, ts_style style, const char *text, ts_hit hit) {
  ts_rect entry = page->column;
  ts_badge(page->canvas, (ts_point){ts_cut_left(&entry, 26).x + 9, entry.y + 9}, number, colour);
  ts_paragraph(page->canvas, &entry, style, text);
  ts_add_hit(page->canvas, ts_cut_top(&page->column, entry.y - page->column.y + 4), hit);
}

static void list_waits(sheet *page) {
  enum { MOST_AT_EACH_END = 3, MOST_AT_EACH_END_OF_A_DEADLOCK = 12 };
  const ts_moment *now = page->run->now;
  const ts_theme *theme = page->canvas->theme;
  if (!now->waits.count)
    return;
  bool stuck = page->run->findings->status == TS_DEADLOCK && now->cycle == page->run->last->cycle;
  heading(page, now->waits.count > 1 ? "WHO WAITS FOR WHOM" : "NOW");
  if (now->waits.count == 1)
    ts_paragraph(page->canvas, &page->column, body(page), now->waits.items[0].text);
  size_t count = now->waits.count, ends = stuck ? MOST_AT_EACH_END_OF_A_DEADLOCK : MOST_AT_EACH_END;
  for (size_t i = 0; count > 1 && i < count; i++)
    if (i < ends || i + ends >= count || count == 2 * ends + 1)
      numbered_entry(page, i + 1, stuck ? theme->alarm : theme->accent, (ts_style){11, theme->ink},
                     now->waits.items[i].text, ts_select_actor(now->waits.items[i].actor));
    else if (i == ends)
      ts_label(page->canvas, ts_cut_top(&page->column, 20), aside(page),
               SAY("%zu more each wait for the next", count - 2 * ends));
  if (now->cycle_start < now->waits.count)
    ts_paragraph(page->canvas, &page->column, (ts_style){12, stuck ? theme->alarm : theme->faint, TS_BOLD},
                 SAY("The last waits for number %zu.", now->cycle_start + 1));
}

static void list_journey(sheet *page) {
  const ts_journey *journey = page->scene->journey;
  const ts_theme *theme = page->canvas->theme;
  heading(page, "ONE OBJECT'S JOURNEY");
  for (size_t i = 0; i < journey->stops.count; i++) {
    const ts_stop *stop = &journey->stops.items[i];
    bool reached = stop->cycle <= page->scene->cycle;
    numbered_entry(page, i + 1, reached ? theme->accent : theme->line,
                   (ts_style){11, reached ? theme->ink : theme->faint},
                   SAY("Cycle %s: %s", ts_grouped(page->canvas->arena, stop->cycle), stop->text),
                   (ts_hit){TS_HIT_STOP, {{true, stop->at, stop->actor}}, .cycle = stop->cycle});
  }
  if (!journey->returned)
    ts_paragraph(page->canvas, &page->column, aside(page), "The trail ends here, short of DDR.");
}

static void share_bar(sheet *page, const ts_actor_state *actor) {
  ts_rect line = ts_cut_top(&page->column, 18);
  ts_add_hit(page->canvas, line, ts_select_actor(actor));
  ts_label(page->canvas, ts_cut_left(&line, 0.46 * line.w), (ts_style){11, page->canvas->theme->ink},
           ts_actor_title(page->canvas->arena, actor));
  ts_label(page->canvas, ts_cut_right(&line, 48), (ts_style){11, page->canvas->theme->ink, TS_PLAIN, TS_RIGHT},
           SAY("%.1f%%", 100 * ts_share_in(page->run, actor->key, TS_MOOD_WORKING)));
  double width = line.w;
  for (ts_mood mood = TS_MOOD_WORKING; mood < TS_MOOD_IDLE; mood++) {
    ts_rect part = ts_cut_left(&line, width * ts_share_in(page->run, actor->key, mood));
    double rim = mood == TS_MOOD_WORKING ? 3 : 7;
    ts_fill(page->canvas, (ts_rect){part.x, part.y + rim, part.w, part.h - 2 * rim}, page->canvas->theme->moods[mood]);
  }
}

static void list_busiest(sheet *page, ts_actor_kind kind, const char *title) {
  enum { MOST = 5 };
  const ts_actor_state *top[MOST + 1];
  size_t count = 0;
  TS_EACH(actor, &page->run->last->actors) {
    double share = ts_share_in(page->run, actor->key, TS_MOOD_WORKING);
    if (actor->kind != kind || share == 0)
      continue;
    size_t at = count;
    for (; at && ts_share_in(page->run, top[at - 1]->key, TS_MOOD_WORKING) < share; at--)
      top[at] = top[at - 1];
    top[at] = actor;
    count += count < MOST;
  }
  if (count)
    heading(page, title);
  for (size_t i = 0; i < count; i++)
    share_bar(page, top[i]);
}

static void describe_run(sheet *page) {
  const ts_shown_run *run = page->run;
  ts_paragraph(page->canvas, &page->column, (ts_style){14, page->canvas->theme->ink, TS_BOLD},
               SAY("%s, %.1f µs", ts_run_length(page->canvas->arena, run), (double)run->last->cycle / run->clock_mhz));
  TS_EACH(finding, &run->findings->list) {
    if (finding->severity == TS_NOTE && strncmp(finding->message, "likely repair", strlen("likely repair")) != 0)
      continue;
    ts_rect before = page->column;
    ts_cut_top(&page->column, 4);
    ts_paragraph(page->canvas, &page->column,
                 finding->severity == TS_NOTE ? aside(page) : (ts_style){12, page->canvas->theme->alarm},
                 finding->message);
    ts_add_hit(page->canvas, ts_cut_top(&before, page->column.y - before.y),
               (ts_hit){TS_HIT_SELECT, {.loc = finding->loc}});
  }
  list_waits(page);
  list_busiest(page, TS_ACTOR_CORE, "BUSIEST CORES, OVER THE RUN");
  list_busiest(page, TS_ACTOR_CHANNEL, "BUSIEST DMA CHANNELS");
}

static const char *first_values(sheet *page, const ts_buffer_slot *slot) {
  ts_element element = slot->buffer->shape.element;
  ts_text text = {page->canvas->arena};
  uint64_t bytes = TS_MIN(slot->buffer->shape.bytes, TS_SLOT_PREVIEW_BYTES);
  for (uint32_t at = 0; slot->contents && element.bytes && element.bytes <= 8 && at + element.bytes <= bytes;
       at += element.bytes)
    ts_putf(&text, "%.6Lg ", ts_element_value(element, slot->contents + at));
  return ts_text_string(&text);
}

static void list_buffers(sheet *page, const ts_tile_state *tile) {
  bool any = false;
  TS_EACH(row, &tile->rows)
    TS_EACH(slot, &row->slots) {
      if (!any)
        heading(page, "BUFFERS");
      any = true;
      ts_rect line = ts_cut_top(&page->column, 19);
      ts_colour colour = ts_fifo_colour(page->canvas, page->run, ts_row_fifo(row));
      ts_add_hit(page->canvas, line, ts_select_row(tile, row));
      ts_label(page->canvas, ts_cut_left(&line, 0.38 * line.w), (ts_style){11, colour},
               slot->buffer->name ? slot->buffer->name : row->label);
      ts_draw_slot(page->canvas, ts_inset(ts_cut_left(&line, 92), 1), slot, colour);
      ts_cut_left(&line, 6);
      ts_label(page->canvas, line, (ts_style){10, page->canvas->theme->faint, TS_MONO}, first_values(page, slot));
    }
}

static void list_locks(sheet *page) {
  const ts_moment *now = page->run->now;
  const ts_theme *theme = page->canvas->theme;
  if (now->locks.count)
    heading(page, "LOCKS");
  enum { LONG_NAME = 11 };
  int across = 2;
  TS_EACH(lock, &now->locks)
    across = strlen(lock->name) > LONG_NAME ? 1 : across;
  ts_rect line = {0};
  TS_EACH(lock, &now->locks) {
    if ((lock - now->locks.items) % across == 0)
      line = ts_cut_top(&page->column, 19);
    ts_rect place = ts_cut_left(&line, page->column.w / across), value = ts_inset(ts_cut_left(&place, 26), 1);
    if (lock->symbol)
      ts_add_hit(page->canvas, place,
                 (ts_hit){TS_HIT_SELECT, {page->scene->selection.focus, lock->symbol->fifo, lock->symbol->loc}});
    ts_fill(page->canvas, value, ts_mix(theme->well, theme->moods[TS_MOOD_WAITING], lock->awaited ? 0.5 : 0));
    ts_label(page->canvas, value, (ts_style){12, theme->ink, TS_BOLD, TS_CENTRE}, SAY("%d", lock->value));
    ts_cut_left(&place, 4);
    ts_label(page->canvas, place, (ts_style){11, theme->ink},
             SAY("%s%s%s", lock->name, lock->held ? ", held" : "", lock->awaited ? ", awaited" : ""));
  }
}

static void describe_chain(sheet *page, const ts_chain_state *chain, bool selected) {
  const ts_actor_state *channel = chain->channel;
  ts_colour colour = ts_fifo_colour(page->canvas, page->run, channel->fifo);
  ts_rect line = ts_cut_top(&page->column, 20);
  ts_add_hit(page->canvas, line, ts_select_actor(channel));
  ts_mood_mark(page->canvas, ts_middle(ts_cut_left(&line, 10)), 9, channel->mood);
  ts_cut_left(&line, 6);
  const char *name =
      SAY("%s %d %s", ts_direction_name(channel->direction), channel->index, channel->fifo ? channel->fifo : "");
  ts_cut_left(&line, ts_label(page->canvas, line, (ts_style){11, colour, TS_BOLD}, name) + 8);
  // Of a long chain, the current BD and those around it.
  enum { MOST_DESCRIBED = 3 };
  size_t first = 0;
  for (size_t i = 0; i < chain->bds.count && chain->bds.count > MOST_DESCRIBED; i++)
    first = chain->bds.items[i].current ? TS_MIN(i - (i > 0), chain->bds.count - MOST_DESCRIBED) : first;
  size_t end = TS_MIN(first + MOST_DESCRIBED, chain->bds.count);
  if (first)
    ts_label(page->canvas, ts_cut_left(&line, 14), aside(page), "…");
  for (size_t i = first; i < end && line.w > 56; i++) {
    const ts_bd_state *bd = &chain->bds.items[i];
    ts_rect chip = ts_inset(ts_cut_left(&line, 44), 2);
    ts_fill(page->canvas, chip, bd->current ? colour : page->canvas->theme->well);
    ts_label(page->canvas, chip,
             (ts_style){10, bd->current ? page->canvas->theme->panel : page->canvas->theme->ink, TS_PLAIN, TS_CENTRE},
             SAY("BD %d", bd->id));
    ts_label(page->canvas, ts_cut_left(&line, 12), aside(page),
             i + 1 < end              ? "→"
             : end < chain->bds.count ? "…"
             : chain->loops           ? "↺"
                                      : "");
  }
  if (chain->queued)
    ts_label(page->canvas, line, aside(page), SAY("+%u queued", chain->queued));
  if (!selected)
    return;
  for (const ts_bd_state *bd = chain->bds.items + first; bd < chain->bds.items + end; bd++)
    ts_paragraph(page->canvas, &page->column, bd->current ? (ts_style){11, page->canvas->theme->ink} : aside(page),
                 SAY("BD %d: %s", bd->id, bd->text));
  ts_cut_top(&page->column, 4);
  if (chain->length)
    ts_draw_walk(page->canvas, &page->column, chain, colour);
}

static void list_chains(sheet *page, bool selected, const char *title) {
  bool any = false;
  TS_EACH(chain, &page->run->now->chains)
    if ((chain->channel->key == page->scene->selection.focus.actor) == selected) {
      if (!any)
        heading(page, title);
      any = true;
      describe_chain(page, chain, selected);
    }
}

static void list_connections(sheet *page, const ts_tile_state *tile) {
  if (tile->routed)
    heading(page, "SWITCH");
  TS_EACH(route, &page->run->now->routes)
    TS_EACH(hop, &route->hops) {
      if (!ts_coord_equal(hop->at, tile->at))
        continue;
      ts_rect line = ts_cut_top(&page->column, 17);
      ts_add_hit(page->canvas, line, ts_select_route(route));
      ts_label(page->canvas, ts_cut_left(&line, 0.45 * line.w), (ts_style){11, page->canvas->theme->ink},
               SAY("%s %d → %s %d", ts_bundle_name(hop->from.bundle), hop->from.channel, ts_bundle_name(hop->to.bundle),
                   hop->to.channel));
      ts_label(page->canvas, line, (ts_style){11, ts_route_colour(page->canvas, page->run, route)},
               SAY("%s%s, %.0f%% load", route->fifo ? route->fifo : "stream", hop->packet ? " in packets" : "",
                   100 * route->load));
    }
}

static void describe_tile(sheet *page, const ts_tile_state *tile) {
  const ts_moment *now = page->run->now;
  list_chains(page, true, "THIS CHANNEL'S BD CHAIN");
  if (now->disassembly.count)
    heading(page, "MACHINE CODE");
  TS_EACH(line, &now->disassembly)
    ts_label(
        page->canvas, ts_cut_top(&page->column, 15),
        (ts_style){10, line == now->disassembly.items ? page->canvas->theme->ink : page->canvas->theme->faint, TS_MONO},
        *line);
  list_buffers(page, tile);
  list_locks(page);
  list_chains(page, false, "DMA CHANNELS");
  list_connections(page, tile);
}

void ts_draw_inspector(ts_canvas *canvas, ts_scene *scene, ts_rect area) {
  const ts_shown_run *run = &scene->runs[scene->inspected];
  ts_focus focus = scene->selection.focus;
  const ts_tile_state *tile = focus.has_tile && ts_device_contains(run->now->device, focus.tile)
                                  ? ts_tile_state_at(run->now, focus.tile)
                                  : NULL;
  const char *title = tile ? ts_format(canvas->arena, "Inside %s (%d, %d)", ts_tile_kind_name(tile->kind),
                                       tile->at.column, tile->at.row)
                           : "The run";
  area = ts_panel(canvas, area, scene->run_count > 1 ? ts_format(canvas->arena, "%s: %s", title, run->title) : title);
  ts_add_hit(canvas, area, (ts_hit){TS_HIT_INSPECTOR});
  sheet page = {canvas, scene, run, {area.x + 10, area.y - scene->inspector_scroll, area.w - 22, area.h}};
  if (scene->journey)
    list_journey(&page);
  else if (tile)
    list_waits(&page);
  if (tile)
    describe_tile(&page, tile);
  else if (!scene->journey)
    describe_run(&page);
  double height = page.column.y + scene->inspector_scroll - area.y + 8;
  scene->inspector_scroll = ts_clamp(scene->inspector_scroll, 0, fmax(height - area.h, 0));
  if (height > area.h)
    ts_fill(
        canvas,
        (ts_rect){area.x + area.w - 5, area.y + area.h * scene->inspector_scroll / height, 3, area.h * area.h / height},
        canvas->theme->line);
}
