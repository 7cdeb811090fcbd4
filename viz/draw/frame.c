// Lays the views out, and draws what surrounds them: the controls, a lesson's caption, the legend and the help.
#include "viz/draw/grid.h"

#include <math.h>

static const char *const help[][2] = {
    {"Space", "play or pause"},
    {"b", "play backwards"},
    {"↑  ↓", "faster, slower"},
    {"←  →", "one cycle back, forward"},
    {",  .", "previous, next event of the selection"},
    {"Home  End", "start, end"},
    {"click", "select; on the timeline, go there"},
    {"j", "jump to what the selection waits for"},
    {"f", "follow an object of the selected fifo, or from DDR"},
    {"Esc", "select nothing"},
    {"wheel  +  -", "zoom the array or timeline; scroll a list"},
    {"drag", "pan the array; scrub the timeline"},
    {"0", "fit everything"},
    {"g", "array, dataflow graph or both"},
    {"s", "summary of the whole run"},
    {"t", "light or dark"},
    {"n  p", "a lesson's next, previous step"},
    {"c", "show or hide the variant"},
    {"h", "this help"},
    {"q", "quit"},
};

static void button(ts_canvas *canvas, ts_rect *from, const char *text, int key, bool lit) {
  ts_style style = {12, lit ? canvas->theme->panel : canvas->theme->ink, TS_PLAIN, TS_CENTRE};
  ts_rect place = ts_cut_right(from, fmax(ts_text_width(canvas, style, text) + 20, key == ' ' ? 62 : 34));
  place = (ts_rect){place.x + 4, round(ts_middle(place).y - 13), place.w - 4, 26};
  ts_fill_round(canvas, place, 5, lit ? canvas->theme->accent : ts_mix(canvas->theme->page, canvas->theme->line, 0.5));
  ts_label(canvas, place, style, text);
  ts_add_hit(canvas, place, (ts_hit){TS_HIT_KEY, .key = key});
}

static void draw_controls(ts_canvas *canvas, const ts_scene *scene, ts_rect *bar) {
  button(canvas, bar, "Help", 'h', scene->help);
  if (bar->w > 1100)
    button(canvas, bar, "Graph", 'g', false);
  ts_cut_right(bar, 12);
  button(canvas, bar, "+", TS_KEY_UP, false);
  ts_label(canvas, ts_cut_right(bar, 128), (ts_style){11, canvas->theme->faint, TS_PLAIN, TS_CENTRE},
           ts_format(canvas->arena, "%s cycles/s", ts_grouped(canvas->arena, (uint64_t)scene->speed)));
  button(canvas, bar, "–", TS_KEY_DOWN, false);
  ts_cut_right(bar, 12);
  button(canvas, bar, "▸|", TS_KEY_END, false);
  button(canvas, bar, "event ▸", '.', false);
  button(canvas, bar, scene->playing ? "Pause" : "Play", ' ', true);
  button(canvas, bar, "◂ event", ',', false);
  button(canvas, bar, "|◂", TS_KEY_HOME, false);
  ts_cut_right(bar, 16);
}

static void draw_title_bar(ts_canvas *canvas, const ts_scene *scene, ts_rect bar) {
  const ts_theme *theme = canvas->theme;
  ts_arena *arena = canvas->arena;
  bar = (ts_rect){bar.x + 8, bar.y, bar.w - 14, bar.h};
  if (scene->interactive)
    draw_controls(canvas, scene, &bar);
  const char *total = ts_format(arena, "%s%s", ts_grouped(arena, scene->cycles), scene->unfinished ? "+" : "");
  const char *time = scene->summary ? ts_format(arena, "summary of %s cycles", total)
                                    : ts_format(arena, "cycle %s of %s", ts_grouped(arena, scene->cycle), total);
  ts_cut_right(&bar, ts_label(canvas, bar, (ts_style){14, theme->ink, TS_MONO, TS_RIGHT}, time) + 16);
  const char *title = scene->caption.title ? scene->caption.title : scene->runs[0].title;
  ts_cut_left(&bar, ts_label(canvas, bar, (ts_style){17, theme->ink, TS_BOLD}, title) + 12);
  const ts_moment *now = scene->runs[0].now;
  ts_label(canvas, bar, (ts_style){13, theme->faint},
           now->image->configs.count == 1
               ? now->device->name
               : ts_format(arena, "%s, with @%s loaded", now->device->name, now->config->name));
}

static void draw_caption(ts_canvas *canvas, const ts_scene *scene, ts_rect area) {
  const ts_theme *theme = canvas->theme;
  const ts_caption *caption = &scene->caption;
  area = ts_inset(area, 4);
  ts_fill(canvas, area, ts_mix(theme->panel, theme->accent, 0.08));
  ts_fill(canvas, ts_cut_left(&area, 4), theme->accent);
  area = ts_inset(area, 8);
  ts_rect foot = ts_cut_bottom(&area, 24);
  if (scene->interactive) {
    button(canvas, &foot, "Next (n)", 'n', caption->number < caption->count);
    button(canvas, &foot, "Back (p)", 'p', false);
    button(canvas, &foot, scene->run_count > 1 ? "Hide the change (c)" : "Try it (c)", 'c', false);
  }
  ts_label(canvas, foot, (ts_style){12, theme->faint},
           ts_format(canvas->arena, "Step %zu of %zu.   One thing to change: %s", caption->number, caption->count,
                     caption->change));
  ts_paragraph(canvas, &area, (ts_style){area.w > 1100 ? 15 : 12, theme->ink}, caption->text);
}

static void legend_text(ts_canvas *canvas, ts_rect *bar, const char *text) {
  ts_cut_left(bar, 5);
  ts_cut_left(bar, ts_label(canvas, *bar, (ts_style){11, canvas->theme->faint}, text) + 14);
}

static void draw_legend(ts_canvas *canvas, const ts_scene *scene, ts_rect bar) {
  static const char *const wires[] = {
      [TS_MOOD_WORKING] = "words moving", [TS_MOOD_BLOCKED] = "backed up", [TS_MOOD_IDLE] = "wider: more load"};
  static const ts_actor_state dma = {.kind = TS_ACTOR_CHANNEL}, core = {.kind = TS_ACTOR_CORE};
  const struct {
    ts_buffer_slot slot;
    const char *text;
  } slots[] = {{{0}, "empty"},
               {{.fill = 1}, "full"},
               {{NULL, &dma, .fill = 0.5f}, "a DMA has it"},
               {{NULL, &core, .fill = 1}, "a core has it"}};
  ts_colour colour = canvas->theme->fifos[0];
  ts_cut_left(&bar, 8);
  if (scene->notice) {
    ts_label(canvas, bar, (ts_style){12, canvas->theme->accent, TS_BOLD}, scene->notice);
    return;
  }
  if (scene->interactive)
    ts_cut_right(&bar, ts_label(canvas, ts_inset(bar, 6), (ts_style){11, canvas->theme->ink, TS_PLAIN, TS_RIGHT},
                                "Space plays, click selects, h lists the keys") +
                           16);
  for (ts_mood mood = TS_MOOD_WORKING; mood <= TS_MOOD_IDLE; mood++) {
    ts_mood_mark(canvas, ts_middle(ts_cut_left(&bar, 10)), 10, mood);
    legend_text(canvas, &bar, ts_mood_name(mood));
  }
  for (ts_mood mood = scene->summary ? TS_MOOD_IDLE : TS_MOOD_WORKING; mood <= TS_MOOD_IDLE && bar.w > 120; mood++)
    if (wires[mood]) {
      ts_rect place = ts_cut_left(&bar, 28);
      double y = ts_middle(place).y;
      ts_draw_wire(canvas, (ts_point){place.x, y}, (ts_point){place.x + 26, y}, mood == TS_MOOD_IDLE ? 4 : 2, colour,
                   mood, place.x + 13);
      legend_text(canvas, &bar, wires[mood]);
    }
  for (size_t i = 0; i < TS_COUNT(slots) && !scene->summary && bar.w > 90; i++) {
    ts_rect place = ts_cut_left(&bar, 22);
    ts_draw_slot(canvas, (ts_rect){place.x, round(ts_middle(place).y - 7), 22, 14}, &slots[i].slot, colour);
    legend_text(canvas, &bar, slots[i].text);
  }
}

static void draw_help(ts_canvas *canvas, ts_point size) {
  size_t rows = TS_COUNT(help);
  double height = 22.0 * (double)rows + 48;
  ts_rect area = {round(size.x / 2 - 250), round((size.y - height) / 2), 500, height};
  ts_fill(canvas, ts_inset(area, 2), canvas->theme->accent);
  area = ts_panel(canvas, area, "Keys");
  ts_add_hit(canvas, area, (ts_hit){TS_HIT_KEY, .key = 'h'});
  for (size_t i = 0; i < rows; i++) {
    ts_rect line = ts_cut_top(&area, 22);
    ts_label(canvas, ts_cut_left(&line, 112), (ts_style){12, canvas->theme->ink, TS_BOLD, TS_RIGHT}, help[i][0]);
    ts_cut_left(&line, 16);
    ts_label(canvas, line, (ts_style){12, canvas->theme->ink}, help[i][1]);
  }
}

static void draw_run(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, ts_rect area) {
  const double NARROWEST_GRAPH = 260;
  double spare = area.w - ts_array_width_wanted(run, area.h - 80);
  const char *name =
      scene->run_count == 1 ? NULL : ts_format(canvas->arena, "%s: %s", ts_run_length(canvas->arena, run), run->title);
  if (scene->layout == TS_LAYOUT_DATAFLOW) {
    ts_draw_dataflow(canvas, scene, run, ts_panel(canvas, area, name ? name : "Dataflow"));
    return;
  }
  if (scene->layout == TS_LAYOUT_BOTH || (scene->layout == TS_LAYOUT_FITTING && !name && spare >= NARROWEST_GRAPH)) {
    ts_rect graph = ts_cut_right(&area, round(ts_clamp(spare, 0.3 * area.w, 0.45 * area.w)));
    ts_draw_dataflow(canvas, scene, run, ts_panel(canvas, graph, "Dataflow"));
  }
  ts_draw_array(canvas, scene, run, ts_panel(canvas, area, name ? name : "Array"));
}

void ts_draw_frame(ts_canvas *canvas, ts_scene *scene, ts_point size) {
  ts_canvas_begin(canvas, size);
  ts_rect page = canvas->clip, area = ts_inset(page, 4);
  draw_title_bar(canvas, scene, ts_cut_top(&area, 40));
  draw_legend(canvas, scene, ts_cut_bottom(&area, 24));
  if (scene->caption.title)
    draw_caption(canvas, scene, ts_cut_top(&area, 96));
  ts_rect side = ts_cut_right(&area, round(ts_clamp(0.27 * size.x, 280, 440)));
  double lanes = 0;
  for (int run = 0; run < scene->run_count; run++)
    lanes += 16.0 * (double)scene->runs[run].whole->lanes.count + (scene->run_count > 1) * 16;
  ts_draw_timeline(canvas, scene,
                   ts_cut_bottom(&area, round(ts_clamp(lanes + 40, 80, (0.18 + 0.07 * scene->run_count) * size.y))));
  double each = round(area.w / scene->run_count);
  for (canvas->run = 0; canvas->run < scene->run_count; canvas->run++)
    draw_run(canvas, scene, &scene->runs[canvas->run], ts_cut_left(&area, each));
  canvas->run = scene->inspected;
  if (scene->runs[scene->inspected].source)
    ts_draw_source(canvas, scene, ts_cut_bottom(&side, round(0.28 * side.h)));
  ts_draw_inspector(canvas, scene, side);
  ts_clip_to(canvas, page);
  if (scene->help)
    draw_help(canvas, size);
  ts_canvas_end(canvas);
}
