// The design as a graph, from DDR at the top to DDR at the bottom. A node is a core, a shim channel or a fifo in a
// memory tile. A chain that is too long for the panel is folded into columns.
#include "viz/draw/scene.h"

#include <math.h>
#include <stdlib.h>

typedef struct node {
  const ts_tile_state *tile;
  const ts_row *row; // NULL for a whole tile
  TS_VEC(struct edge) edges;
  enum { UNSEEN, OPEN, DONE } visit;
  bool fed;
  int layer;
  double pull, feeders; // the sum of its feeders' places, and their number
  ts_rect box;
} node;

typedef struct edge {
  node *to;
  const char *fifo;
  const ts_route *route; // NULL through shared memory or a cascade
  bool back;
} edge;

typedef struct graph {
  ts_arena *arena;
  ts_map by_part;
  TS_VEC(node *) nodes, finished;
} graph;

// Without names, a memory tile's channels belong together if they share locks. The one with the most stands for them.
static const ts_row *hub_of(const ts_tile_state *tile, const ts_row *row) {
  const ts_row *hub = NULL;
  int most = 0;
  TS_EACH(other, &tile->rows) {
    uint64_t locks = other->slots.count ? 0 : other->channels.items[0]->locks;
    if (locks & row->channels.items[0]->locks && __builtin_popcountll(locks) > most)
      hub = other, most = __builtin_popcountll(locks);
  }
  return hub ? hub : row;
}

static node *node_of(graph *flow, const ts_tile_state *tile, int row) {
  const ts_row *part = tile->core || row < 0 ? NULL : &tile->rows.items[row];
  if (part && !part->slots.count)
    part = hub_of(tile, part);
  else if (part && !part->slots.items[0].buffer->fifo)
    part = NULL; // a chain of BDs goes from buffer to buffer
  void **slot = ts_map_slot_int(flow->arena, &flow->by_part, part ? (uintptr_t)part : (uintptr_t)tile);
  if (!*slot) {
    *slot = ts_memdup(flow->arena, &(node){tile, part}, sizeof(node));
    TS_PUSH(flow->arena, &flow->nodes, *slot);
  }
  return *slot;
}

static void join(graph *flow, node *from, edge link) {
  if (from == link.to)
    return;
  link.to->fed = true;
  TS_PUSH(flow->arena, &from->edges, link);
}

static void gather(graph *flow, const ts_shown_run *run) {
  const ts_moment *now = run->now;
  TS_EACH(route, &now->routes)
    TS_EACH(sink, &route->sinks) {
      node *from = node_of(flow, ts_tile_state_at(now, route->source->at), route->source->row);
      join(flow, from, (edge){node_of(flow, ts_tile_state_at(now, (*sink)->at), (*sink)->row), route->fifo, route});
    }
  const ts_moment *known = run->last->config == now->config ? run->last : now; // who shares memory shows only in time
  for (int i = 0; i < ts_tile_count(now->device); i++) {
    if (now->tiles[i].core)
      node_of(flow, &now->tiles[i], -1);
    if (known->tiles[i].cascade_to)
      join(flow, node_of(flow, &now->tiles[i], -1),
           (edge){node_of(flow, ts_tile_state_at(now, known->tiles[i].cascade_to->at), -1), "cascade"});
    TS_EACH(row, &known->tiles[i].rows)
      if (row->reader && (row->writer || !row->channels.count)) {
        const ts_tile_state *writer = row->writer ? row->writer : &known->tiles[i];
        node *from = node_of(flow, ts_tile_state_at(now, writer->at), -1);
        join(flow, from, (edge){node_of(flow, ts_tile_state_at(now, row->reader->at), -1), ts_row_fifo(row)});
      }
  }
}

static void visit(graph *flow, node *from) {
  from->visit = OPEN;
  TS_EACH(link, &from->edges) {
    link->back = link->to->visit == OPEN;
    if (link->to->visit == UNSEEN)
      visit(flow, link->to);
  }
  from->visit = DONE;
  TS_PUSH(flow->arena, &flow->finished, from);
}

// Each node goes one below the lowest that feeds it. Returns the number of layers.
static int assign_layers(graph *flow) {
  for (int any = 0; any < 2; any++)
    TS_EACH(each, &flow->nodes)
      if ((*each)->visit == UNSEEN && (any || !(*each)->fed))
        visit(flow, *each);
  int layers = 0;
  for (size_t i = flow->finished.count; i--;) {
    const node *from = flow->finished.items[i];
    layers = TS_MAX(layers, from->layer + 1);
    TS_EACH(link, &from->edges)
      link->to->layer = link->back ? link->to->layer : TS_MAX(link->to->layer, from->layer + 1);
  }
  return layers;
}

static double wish(const node *of) {
  double place =
      of->tile->at.column * 100 + of->tile->at.row + (of->row ? 0.01 * (double)(of->row - of->tile->rows.items) : 0);
  return of->feeders && of->row ? of->pull / of->feeders + place * 1e-6 : place;
}

static int compare_layers(const void *left, const void *right) {
  return (*(node *const *)left)->layer - (*(node *const *)right)->layer;
}

static int compare_wishes(const void *left, const void *right) {
  double a = wish(*(node *const *)left), b = wish(*(node *const *)right);
  return (a > b) - (a < b);
}

static void place_nodes(graph *flow, ts_rect area) {
  int layers = assign_layers(flow), folds = 1;
  while (area.h * folds / layers < fmin(44, 0.7 * area.w / folds))
    folds++;
  int deep = (layers + folds - 1) / folds;
  double step = fmin(area.h / deep, 110), width = area.w / folds;
  node **nodes = flow->nodes.items;
  qsort((void *)nodes, flow->nodes.count, sizeof *nodes, compare_layers);
  for (size_t first = 0, count; first < flow->nodes.count; first += count) {
    int layer = nodes[first]->layer, fold = layer / deep, depth = fold % 2 ? deep - 1 - layer % deep : layer % deep;
    for (count = 1; first + count < flow->nodes.count && nodes[first + count]->layer == layer;)
      count++;
    qsort((void *)(nodes + first), count, sizeof *nodes, compare_wishes);
    double each = fmin(width / (double)count, 170), w = fmin(0.88 * each, 140), h = fmin(0.55 * step, 38);
    for (size_t i = 0; i < count; i++) {
      node *placed = nodes[first + i];
      ts_point centre = {area.x + width * (fold + 0.5) + each * ((double)i - (double)(count - 1) / 2),
                         ts_middle(area).y + step * (depth - (deep - 1) / 2.0)};
      placed->box = (ts_rect){round(centre.x - w / 2), round(centre.y - h / 2), round(w), round(h)};
      TS_EACH(link, &placed->edges) {
        link->to->pull += centre.x;
        link->to->feeders++;
      }
    }
  }
}

static void draw_edge(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, const node *source,
                      const edge *link, bool labelled) {
  ts_point from = ts_middle(source->box), to = ts_middle(link->to->box);
  double down = to.y == from.y ? 0 : copysign(source->box.h / 2, to.y - from.y);
  double across = to.y == from.y ? copysign(source->box.w / 2, to.x - from.x) : 0;
  from = (ts_point){from.x + across, from.y + down};
  to = (ts_point){to.x - across, to.y - down};
  bool selected =
      link->route ? ts_is_route_selected(scene, link->route) : ts_same_name(link->fifo, scene->selection.fifo);
  bool lively = selected || scene->summary || !link->route || link->route->mood != TS_MOOD_IDLE;
  ts_colour colour = link->route ? ts_route_colour(canvas, run, link->route) : ts_fifo_colour(canvas, run, link->fifo);
  double bend = link->back || link->to->layer > source->layer + 1 ? source->box.w : 0;
  ts_arrow(canvas, from, to, bend,
           selected   ? 3
           : labelled ? 1.5
                      : 1,
           ts_mix(colour, canvas->theme->panel, lively ? 0 : 0.5));
  ts_style style = {11, colour, TS_BOLD, TS_CENTRE};
  if (!link->fifo || !labelled || fabs(to.y - from.y) < 26)
    return;
  double width = ts_text_width(canvas, style, link->fifo) + 6;
  ts_rect tag = {0.55 * from.x + 0.45 * to.x + copysign(0.75 * bend, down) - width / 2, 0.6 * from.y + 0.4 * to.y - 7,
                 width, 14};
  ts_fill(canvas, tag, canvas->theme->panel);
  ts_label(canvas, tag, style, link->fifo);
  ts_add_hit(canvas, tag, link->route ? ts_select_route(link->route) : (ts_hit){TS_HIT_SELECT, {.fifo = link->fifo}});
}

static void draw_node(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, const node *shown) {
  const ts_theme *theme = canvas->theme;
  const ts_tile_state *tile = shown->tile;
  const ts_row *row = shown->row;
  ts_rect box = shown->box;
  ts_mood mood = tile->core ? ts_shown_mood(scene, run, tile->core) : TS_MOOD_IDLE;
  bool selected = row && scene->selection.fifo ? ts_same_name(ts_row_fifo(row), scene->selection.fifo)
                                               : ts_is_tile_selected(scene, tile->at);
  ts_add_hit(canvas, box, row ? ts_select_row(tile, row) : ts_select_tile(tile));
  ts_fill(canvas, ts_inset(box, selected ? -2 : 0), selected ? theme->accent : theme->line);
  ts_fill(canvas, ts_inset(box, 1), ts_mix(theme->card, theme->moods[mood], row ? 0.12 : 0.3));
  bool roomy = box.w > 84 && box.h > 15;
  if (tile->core)
    ts_mood_mark(canvas, ts_middle(roomy ? ts_cut_left(&box, 22) : box), fmin(fmin(box.h, box.w) - 4, 10), mood);
  const char *kind = tile->kind == TS_TILE_MEM ? "memory" : tile->core ? "core" : tile->at.row ? "tile" : "DDR";
  ts_style style = {fmin(box.h - 4, 11), theme->ink, TS_PLAIN, TS_CENTRE};
  bool named = row && (row->slots.count || row->channels.items[0]->fifo);
  if (roomy && row && box.h >= 30 && (named || tile->kind != TS_TILE_MEM))
    ts_label(canvas, ts_cut_bottom(&box, box.h / 2),
             (ts_style){11, ts_fifo_colour(canvas, run, ts_row_fifo(row)), TS_BOLD, TS_CENTRE}, row->label);
  if (roomy)
    ts_label(canvas, box, style, ts_format(canvas->arena, "%s (%d, %d)", kind, tile->at.column, tile->at.row));
  else if (row)
    ts_label(canvas, box, (ts_style){fmin(box.w / 4, style.size), theme->ink, TS_PLAIN, TS_CENTRE},
             named ? row->label : kind);
}

void ts_draw_dataflow(ts_canvas *canvas, const ts_scene *scene, const ts_shown_run *run, ts_rect area) {
  enum { MOST_LABELLED_NODES = 20 };
  graph flow = {canvas->arena};
  gather(&flow, run);
  if (!flow.nodes.count)
    return;
  place_nodes(&flow, ts_inset(area, 8));
  TS_EACH(each, &flow.nodes)
    TS_EACH(link, &(*each)->edges)
      draw_edge(canvas, scene, run, *each, link, flow.nodes.count <= MOST_LABELLED_NODES);
  TS_EACH(each, &flow.nodes)
    draw_node(canvas, scene, run, *each);
}
