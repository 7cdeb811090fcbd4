#include "viz/window.h"

#include "support/clock.h"

#include <SDL.h>

static const double FRAME_SECONDS = 1 / 60.0, LONGEST_STEP_SECONDS = 0.1;

bool ts_check_display(ts_diags *diags) {
  bool started = (SDL_getenv("DISPLAY") || SDL_getenv("WAYLAND_DISPLAY")) && SDL_Init(SDL_INIT_VIDEO) == 0;
  const char *driver = started ? SDL_GetCurrentVideoDriver() : "dummy";
  bool usable = strcmp(driver, "offscreen") != 0 && strcmp(driver, "dummy") != 0;
  SDL_Quit();
  return usable || ts_error(diags, TS_NOWHERE,
                            "there is no display to open a window on; add --save FILE.png (or .svg, or .gif) to get a "
                            "picture instead, or set DISPLAY");
}

static int key_of(SDL_Keycode code) {
  switch (code) {
  case SDLK_LEFT: return TS_KEY_LEFT;
  case SDLK_RIGHT: return TS_KEY_RIGHT;
  case SDLK_UP: return TS_KEY_UP;
  case SDLK_DOWN: return TS_KEY_DOWN;
  case SDLK_HOME: return TS_KEY_HOME;
  case SDLK_END: return TS_KEY_END;
  case SDLK_ESCAPE: return TS_KEY_ESCAPE;
  case SDLK_F1: return 'h';
  default: return 0; // characters come as text, which suits every keyboard layout
  }
}

// Returns whether the scene may have changed.
static bool handle(ts_viewer *viewer, const SDL_Event *event, double magnification) {
  switch (event->type) {
  case SDL_QUIT: viewer->quit = true; break;
  case SDL_KEYDOWN:
    if (!key_of(event->key.keysym.sym))
      return false;
    ts_viewer_key(viewer, key_of(event->key.keysym.sym));
    break;
  case SDL_TEXTINPUT: ts_viewer_key(viewer, SDL_tolower((unsigned char)event->text.text[0])); break;
  case SDL_MOUSEBUTTONDOWN:
    ts_viewer_press(viewer, (ts_point){event->button.x / magnification, event->button.y / magnification});
    break;
  case SDL_MOUSEBUTTONUP: ts_viewer_release(viewer); break;
  case SDL_MOUSEMOTION:
    ts_viewer_move(viewer, (ts_point){event->motion.x / magnification, event->motion.y / magnification});
    return viewer->pressed;
  case SDL_MOUSEWHEEL: ts_viewer_wheel(viewer, event->wheel.preciseY); break;
  default: return event->type == SDL_WINDOWEVENT;
  }
  return true;
}

static bool present(ts_viewer *viewer, SDL_Window *window, double magnification, ts_diags *diags) {
  int width, height;
  SDL_GetWindowSize(window, &width, &height);
  SDL_Surface *screen = SDL_GetWindowSurface(window);
  if (!screen)
    return ts_error(diags, TS_NOWHERE, "cannot draw in the window: %s", SDL_GetError());
  if (screen->format->format != SDL_PIXELFORMAT_XRGB8888 && screen->format->format != SDL_PIXELFORMAT_ARGB8888)
    return ts_error(diags, TS_NOWHERE, "the window needs a display with 24-bit colour; --save works without one");
  cairo_surface_t *surface =
      cairo_image_surface_create_for_data(screen->pixels, CAIRO_FORMAT_RGB24, screen->w, screen->h, screen->pitch);
  cairo_t *cairo = cairo_create(surface);
  double scale = magnification * screen->w / width;
  bool drawn = ts_viewer_draw(viewer, cairo, (ts_point){screen->w / scale, screen->h / scale}, scale, diags);
  cairo_destroy(cairo);
  cairo_surface_destroy(surface);
  SDL_UpdateWindowSurface(window);
  if (strcmp(SDL_GetWindowTitle(window), ts_viewer_status(viewer)) != 0)
    SDL_SetWindowTitle(window, ts_viewer_status(viewer));
  return drawn;
}

// Lets time pass. Returns whether the runs have grown meanwhile.
static bool pause_for(ts_viewer *viewer, double seconds, ts_diags *diags) {
  uint32_t before = viewer->editions[0] + viewer->editions[1];
  if (viewer->scene.unfinished)
    viewer->quit |= !ts_viewer_catch_up(viewer, seconds, diags);
  else
    SDL_Delay((uint32_t)(1000 * seconds));
  return viewer->quit || viewer->editions[0] + viewer->editions[1] != before;
}

// Returns false once a frame is due and no event is left. With SDL_WaitEvent, an X11 message can reach the window after
// it has closed, and that error ends the process.
static bool next_event(ts_viewer *viewer, SDL_Event *event, bool *frame_due, ts_diags *diags) {
  for (; !SDL_PollEvent(event); *frame_due = pause_for(viewer, FRAME_SECONDS / 2, diags))
    if (*frame_due)
      return false;
  return true;
}

static void run(ts_viewer *viewer, SDL_Window *window, double magnification, ts_diags *diags) {
  for (double shown = ts_seconds(); !viewer->quit && present(viewer, window, magnification, diags);) {
    SDL_Event event;
    bool was_playing = viewer->scene.playing, changed = was_playing;
    if (was_playing)
      pause_for(viewer, TS_MAX(shown + FRAME_SECONDS - ts_seconds(), 0), diags);
    // A key or a click acts on what is on the screen, so each gets a frame. Drags and wheels are taken together.
    while (next_event(viewer, &event, &changed, diags)) {
      changed |= handle(viewer, &event, magnification);
      if (event.type == SDL_TEXTINPUT || event.type == SDL_MOUSEBUTTONUP)
        break;
    }
    double now = ts_seconds();
    ts_viewer_pass_time(viewer, was_playing ? TS_MIN(now - shown, LONGEST_STEP_SECONDS) : 0);
    shown = now;
  }
}

bool ts_open_window(ts_viewer *viewer, ts_point size, double magnification, ts_diags *diags) {
  enum { NARROWEST = 900, LOWEST = 560 };
  SDL_Rect desktop = {0, 0, INT16_MAX, INT16_MAX};
  SDL_Init(SDL_INIT_VIDEO);
  SDL_GetDisplayUsableBounds(0, &desktop);
  SDL_Window *window = SDL_CreateWindow(
      "tilesim", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, TS_MIN((int)(size.x * magnification), desktop.w),
      TS_MIN((int)(size.y * magnification), desktop.h), SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  if (window) {
    SDL_SetWindowMinimumSize(window, NARROWEST, LOWEST);
    viewer->scene.interactive = true;
    run(viewer, window, magnification, diags);
    SDL_DestroyWindow(window);
  } else {
    ts_error(diags, TS_NOWHERE, "cannot open a window: %s; --save gives a picture instead", SDL_GetError());
  }
  SDL_Quit();
  return !ts_failed(diags);
}
