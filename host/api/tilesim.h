/* libtilesim: compile or load an AI Engine design, and run it on a model of the array.
 *
 *   ts_session *npu = ts_session_open("design.mlir", (const char *[]){"--kernel", "k.c", NULL});
 *   ts_session_bind(npu, "x", x, sizeof x);
 *   ts_session_bind(npu, "y", y, sizeof y);
 *   if (ts_session_launch(npu))
 *     fputs(ts_session_messages(npu), stderr);
 *   ts_session_close(npu);
 *
 * A function that returns int gives the session's status, which is the command line's exit status: 0 fine, 1 an
 * expected output differs, 2 input rejected, 3 deadlock, 4 fault, 5 limit. The first failure sticks: later calls do
 * nothing but return it, so one check at the end is enough.
 *
 * Sessions share nothing, so different threads may use different ones. A returned string lasts until the session's
 * next call that returns one. */
#ifndef TILESIM_H
#define TILESIM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct ts_session ts_session;

const char *ts_version(void);

/* `design` is the path of anything that `tilesim run` takes, and `options` are that command's words, ending with NULL;
 * it may be NULL. The result is never NULL: look at its status. */
ts_session *ts_session_open(const char *design, const char *const *options);
/* The same for a design in memory, which is copied. Messages call it `name`. */
ts_session *ts_session_open_bytes(const char *name, const void *data, size_t bytes, const char *const *options);
void ts_session_close(ts_session *session);

/* Data. A key is an argument's index or name, or the name of a buffer or parameter. */

/* An argument or external buffer uses `data` in place, until it is bound again. Memory that does not start and end on a
 * multiple of 4 bytes is copied in and out around each launch or step. A tile's buffer gets a copy now. */
int ts_session_bind(ts_session *session, const char *key, void *data, size_t bytes);
/* The same where `spare` more bytes follow: a transfer that runs into them gets a warning, and goes on. */
int ts_session_bind_padded(ts_session *session, const char *key, void *data, size_t bytes, size_t spare);
/* The same for elements of `each` bytes that must suit the design's, as those of a .npy file must. `kind` is NumPy's
 * letter: 'i', 'u', 'f', or 'V' for bfloat16. */
int ts_session_bind_typed(ts_session *session, const char *key, void *data, size_t bytes, char kind, unsigned each);
int ts_session_has(ts_session *session, const char *key); /* 1 or 0 */
int ts_session_set_scalar(ts_session *session, const char *key, int64_t value);
void *ts_session_buffer(ts_session *session, const char *key, size_t *bytes); /* its memory; NULL on failure */

/* What the next launches run: an instruction stream in any form that --insts takes, or another of a full ELF's. */
int ts_session_set_instructions(ts_session *session, const void *data, size_t bytes);
int ts_session_choose_sequence(ts_session *session, const char *name);

/* Running. The array keeps its state from one launch to the next. */

int ts_session_launch(ts_session *session); /* to the end, also of a launch that was begun by steps */
/* Advances a launch, or begins one, by up to `cycles`. Returns 1 while it is unfinished, and otherwise 0. */
int ts_session_step(ts_session *session, uint64_t cycles);
/* `callback` is called several times a second during a long launch, and interrupts it by returning 0. */
void ts_session_watch(ts_session *session, int (*callback)(ts_session *session, void *context), void *context);
int ts_session_finish(ts_session *session); /* does what --expect, --out and --report ask for */

/* Inspecting, also between steps. */

typedef struct ts_figures {
  uint64_t cycles; /* of the last launch, or of this one so far */
  double time_us, host_us;
  double simulate_s; /* the host's own time for it */
  uint64_t op, ops;  /* how far the sequence is */
} ts_figures;

typedef struct ts_finding {
  const char *kind; /* as in docs/findings.md; "note" adds to the one before */
  int is_error;
  const char *message, *file; /* the file may be NULL */
  unsigned line;
} ts_finding;

int ts_session_status(const ts_session *session);
ts_figures ts_session_figures(const ts_session *session);
uint32_t ts_session_read_register(ts_session *session, int column, int row, uint32_t offset);
/* Returns 0 past the last. Its strings last as long as the session. */
int ts_session_finding(const ts_session *session, size_t index, ts_finding *finding);
const char *ts_session_messages(ts_session *session); /* the findings since the last call, as a terminal shows them */
const char *ts_session_summary(ts_session *session);  /* empty until a launch has succeeded */
const char *ts_session_report(ts_session *session);   /* JSON; empty until one has run */

/* What the loops of linalg ops are for, as MLIR judges them. These need no session. */

typedef struct ts_numbers {
  size_t count;
  const int64_t *at;
} ts_numbers;

/* Loops are given by their positions in the maps, in order. */
typedef struct ts_contraction {
  ts_numbers batch, m, n, k;
} ts_contraction;

typedef struct ts_convolution {
  ts_numbers batch, output_image, output_channel, filter_loop, input_channel, depth;
  ts_numbers strides, dilations; /* one for each loop of `output_image`, and of `filter_loop` */
} ts_convolution;

typedef struct ts_linalg_op {
  const char *name;
  unsigned line;
  size_t map_count;
  const char *const *indexing_maps;   /* as MLIR prints them, inputs first */
  int is_contraction, is_convolution; /* the first also asks that the body adds up products */
  const ts_contraction *contraction;  /* NULL unless it has two inputs and an output */
  const ts_convolution *convolution;  /* NULL also if no window slides over the first input */
} ts_linalg_op;

typedef struct ts_linalg {
  int status; /* as a session's */
  const char *messages;
  size_t count;
  const ts_linalg_op *ops;
} ts_linalg;

/* Every linalg op of some MLIR text, in order. Messages call the text `name`. The result is never NULL. */
ts_linalg *ts_linalg_read(const char *name, const char *text, size_t bytes);
/* One op that multiplies two inputs into an output, given their maps, such as "affine_map<(m, n, k) -> (m, k)>". */
ts_linalg *ts_linalg_of_maps(const char *const maps[3]);
void ts_linalg_free(ts_linalg *linalg);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
