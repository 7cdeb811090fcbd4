#include "viz/save.h"

#include "support/file.h"

#include <cairo-svg.h>
#include <cgif.h>
#include <stdlib.h>
#include <strings.h>

enum {
  FRAMES = 72,
  CENTISECONDS_A_FRAME = 10,
  PALETTE = 255,
  SHADES = 1 << 18,
  MOST_PIXELS = 1 << 26,
  LONGEST_SIDE = 16384
};

static bool ends_in(const char *path, const char *ending) {
  const char *dot = strrchr(path, '.');
  return dot && strcasecmp(dot, ending) == 0;
}

bool ts_is_animation(const ts_picture *picture) { return ends_in(picture->path, ".gif"); }

bool ts_check_picture(const ts_picture *picture, ts_diags *diags) {
  double width = picture->size.x * picture->scale, height = picture->size.y * picture->scale;
  if (!ends_in(picture->path, ".png") && !ends_in(picture->path, ".svg") && !ts_is_animation(picture))
    return ts_error(diags, TS_NOWHERE, "--save %s: the name must end in .png, .svg or .gif", picture->path);
  if (width * height > MOST_PIXELS || TS_MAX(width, height) > LONGEST_SIDE)
    return ts_limit(diags, TS_NOWHERE, "a picture may have %d million pixels, and %d on a side", MOST_PIXELS / 1000000,
                    LONGEST_SIDE);
  return ts_check_writable(&diags->arena, picture->path, diags);
}

static cairo_status_t append_for_cairo(void *text, const unsigned char *bytes, unsigned count) {
  ts_put_bytes(text, bytes, count);
  return CAIRO_STATUS_SUCCESS;
}

static int append_for_cgif(void *text, const uint8_t *bytes, size_t count) {
  ts_put_bytes(text, bytes, count);
  return 0;
}

static bool draw_on(cairo_surface_t *surface, ts_viewer *viewer, const ts_picture *picture, ts_diags *diags) {
  cairo_t *cairo = cairo_create(surface);
  bool drawn = ts_viewer_draw(viewer, cairo, picture->size, picture->scale, diags);
  cairo_destroy(cairo);
  return drawn;
}

// A GIF has one palette for all frames: the commonest shades in a few of them.

typedef struct shade {
  uint32_t count, colour;
} shade;

typedef struct palette {
  uint8_t colours[PALETTE][3];
  uint8_t nearest[SHADES]; // a place in `colours` plus one, or 0 while unknown
} palette;

static uint32_t shade_of(uint32_t pixel) { return (pixel >> 6 & 0x3f000) | (pixel >> 4 & 0xfc0) | (pixel >> 2 & 0x3f); }

static int compare_counts(const void *left, const void *right) {
  const shade *a = left, *b = right;
  return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : (int)a->colour - (int)b->colour;
}

static uint8_t index_of(palette *colours, uint32_t pixel) {
  uint8_t *known = &colours->nearest[shade_of(pixel)];
  for (int i = *known ? PALETTE : 0, best = INT32_MAX; i < PALETTE; i++) {
    int distance = 0;
    for (int part = 0; part < 3; part++) {
      int difference = (int)(pixel >> (16 - 8 * part) & 255) - colours->colours[i][part];
      distance += difference * difference;
    }
    *known = distance < best ? i + 1 : *known;
    best = TS_MIN(best, distance);
  }
  return *known - 1;
}

typedef struct film {
  ts_viewer *viewer;
  const ts_picture *picture;
  cairo_surface_t *surface;
  uint64_t from;
} film;

static bool draw_frame(const film *reel, int frame, ts_diags *diags) {
  const double MARK_PIXELS_A_FRAME = 5;
  ts_viewer_seek(reel->viewer, reel->from + (reel->picture->until - reel->from) * frame / (FRAMES - 1));
  reel->viewer->scene.phase = MARK_PIXELS_A_FRAME * frame;
  return draw_on(reel->surface, reel->viewer, reel->picture, diags);
}

static void encode_gif(const film *reel, ts_text *file, ts_diags *diags) {
  enum { SAMPLE_EVERY = 14 };
  int width = cairo_image_surface_get_width(reel->surface), height = cairo_image_surface_get_height(reel->surface);
  const uint32_t *pixels = (const uint32_t *)cairo_image_surface_get_data(reel->surface);
  shade *shades = TS_NEW_ARRAY(file->arena, shade, SHADES);
  for (int frame = 1; frame < FRAMES && draw_frame(reel, frame, diags); frame += SAMPLE_EVERY)
    for (int i = 0; i < width * height; i++)
      shades[shade_of(pixels[i])] = (shade){shades[shade_of(pixels[i])].count + 1, pixels[i] & 0xffffff};
  qsort(shades, SHADES, sizeof *shades, compare_counts);
  palette *colours = TS_NEW(file->arena, palette);
  for (int i = 0; i < 3 * PALETTE; i++)
    colours->colours[i / 3][i % 3] = shades[i / 3].colour >> (16 - 8 * (i % 3));
  CGIF *gif = cgif_newgif(&(CGIF_Config){colours->colours[0], NULL, CGIF_ATTR_IS_ANIMATED, 0, width, height, PALETTE,
                                         CGIF_INFINITE_LOOP, append_for_cgif, file});
  uint8_t *indices = ts_alloc(file->arena, (size_t)width * height);
  for (int frame = 0; gif && frame < FRAMES && !ts_failed(diags) && draw_frame(reel, frame, diags); frame++) {
    for (int i = 0; i < width * height; i++)
      indices[i] = index_of(colours, pixels[i]);
    cgif_addframe(gif, &(CGIF_FrameConfig){.pImageData = indices,
                                           .genFlags = CGIF_FRAME_GEN_USE_TRANSPARENCY | CGIF_FRAME_GEN_USE_DIFF_WINDOW,
                                           .delay = CENTISECONDS_A_FRAME});
  }
  if (!gif || cgif_close(gif))
    ts_limit(diags, TS_NOWHERE, "there is no memory to encode %s", reel->picture->path);
}

bool ts_save_picture(ts_viewer *viewer, const ts_picture *picture, ts_diags *diags) {
  ts_arena arena = {0};
  ts_text file = {&arena};
  int width = (int)(picture->size.x * picture->scale), height = (int)(picture->size.y * picture->scale);
  bool vector = ends_in(picture->path, ".svg");
  cairo_surface_t *surface = vector ? cairo_svg_surface_create_for_stream(append_for_cairo, &file, width, height)
                                    : cairo_image_surface_create(CAIRO_FORMAT_RGB24, width, height);
  if (ts_is_animation(picture))
    encode_gif(&(film){viewer, picture, surface, viewer->scene.cycle}, &file, diags);
  else if (draw_on(surface, viewer, picture, diags) && !vector)
    cairo_surface_write_to_png_stream(surface, append_for_cairo, &file);
  cairo_surface_finish(surface);
  cairo_surface_destroy(surface);
  ts_outputs files = {&arena};
  if (!ts_failed(diags))
    ts_stage_file(&files, picture->path, &(ts_bytes){file.items, file.count}, 1, diags);
  bool saved = ts_commit_files(&files, diags);
  ts_arena_free(&arena);
  return saved;
}
