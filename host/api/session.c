#include "host/api/tilesim.h"

#include "host/api/loans.h"
#include "host/cli/cli.h"
#include "host/report.h"
#include "sim/load/load.h"

struct ts_session {
  ts_simulation simulation;
  ts_command_line line;
  ts_loans loans;
  int (*callback)(ts_session *, void *);
  void *context;
  ts_map streams;  // their bytes to a ts_sequence
  size_t rendered; // diagnostics
  ts_arena text;   // of the last string returned
  bool finished;   // the last launch, without failing
};

const char *ts_version(void) { return TS_VERSION; }

int ts_session_status(const ts_session *session) { return (int)session->simulation.diags.status; }

static ts_session *open_session(const char *name, const void *data, size_t bytes, const char *const *options) {
  ts_arena arena = {0};
  ts_session *session = TS_NEW(&arena, ts_session);
  ts_command_line *line = &session->line;
  line->arena = arena;
  ts_strings words = {0};
  TS_PUSH(&line->arena, &words, ts_strdup(&line->arena, "run"));
  for (; options && *options; options++)
    TS_PUSH(&line->arena, &words, ts_strdup(&line->arena, *options));
  TS_PUSH(&line->arena, &words, NULL);
  ts_diags *diags = &session->simulation.diags;
  line->request.design = ts_strdup(&line->arena, name);
  if (!ts_parse_options(line, TS_FOR_RUN, (int)words.count - 1, (char **)words.items, diags))
    return session;
  if (line->operands.count) {
    ts_error(diags, TS_NOWHERE, "'%s' is not an option", line->operands.items[0]);
    return session;
  }
  if (data) {
    ts_source source = {line->request.design, ts_strndup(&line->arena, data, bytes), bytes};
    line->request.text = ts_memdup(&line->arena, &source, sizeof source);
  }
  ts_simulation_open(&session->simulation, &line->request);
  return session;
}

ts_session *ts_session_open(const char *design, const char *const *options) {
  return open_session(design, NULL, 0, options);
}

ts_session *ts_session_open_bytes(const char *name, const void *data, size_t bytes, const char *const *options) {
  return open_session(name, data ? data : "", data ? bytes : 0, options);
}

void ts_session_close(ts_session *session) {
  if (!session)
    return;
  ts_end_loans(&session->loans);
  ts_simulation_close(&session->simulation);
  ts_arena_free(&session->text);
  ts_arena_free(&session->line.arena);
}

// Whether the design and its data may be changed now.
static bool is_between_launches(ts_session *session) {
  ts_simulation *simulation = &session->simulation;
  return !ts_failed(&simulation->diags) &&
         (!simulation->under_way || ts_error(&simulation->diags, TS_NOWHERE, "a launch is under way; finish it first"));
}

static ts_binding *binding_of_kind(ts_session *session, const char *key, ts_parameter_kind kind) {
  ts_binding *binding = ts_binding_named(&session->simulation, key);
  if (!binding || binding->kind == kind)
    return binding;
  ts_error(&session->simulation.diags, TS_NOWHERE, "%s is %s", binding->name,
           kind == TS_PARAMETER_SCALAR ? "a buffer" : "a scalar");
  return NULL;
}

static int bind(ts_session *session, const char *key, ts_loan loan, ts_element element) {
  ts_simulation *simulation = &session->simulation;
  loan.binding = is_between_launches(session) ? binding_of_kind(session, key, TS_PARAMETER_MEMREF) : NULL;
  if (loan.binding && !loan.data)
    ts_error(&simulation->diags, TS_NOWHERE, "the memory for %s is NULL", loan.binding->name);
  else if (loan.binding && ts_check_fit(simulation, loan.binding, NULL, (ts_shape){element, .bytes = loan.bytes}))
    ts_borrow(&session->loans, simulation, loan);
  return ts_session_status(session);
}

int ts_session_bind(ts_session *session, const char *key, void *data, size_t bytes) {
  return ts_session_bind_padded(session, key, data, bytes, 0);
}

int ts_session_bind_padded(ts_session *session, const char *key, void *data, size_t bytes, size_t spare) {
  return bind(session, key, (ts_loan){NULL, data, bytes, spare}, (ts_element){0});
}

int ts_session_bind_typed(ts_session *session, const char *key, void *data, size_t bytes, char kind, unsigned each) {
  return bind(session, key, (ts_loan){NULL, data, bytes}, ts_numpy_element(kind, each));
}

int ts_session_has(ts_session *session, const char *key) {
  return !ts_session_status(session) && ts_find_binding(&session->simulation, key);
}

int ts_session_set_scalar(ts_session *session, const char *key, int64_t value) {
  ts_binding *binding = is_between_launches(session) ? binding_of_kind(session, key, TS_PARAMETER_SCALAR) : NULL;
  if (binding) {
    binding->value = value;
    ts_check_scalar(&session->simulation, binding);
  }
  return ts_session_status(session);
}

void *ts_session_buffer(ts_session *session, const char *key, size_t *bytes) {
  ts_binding *binding = session->simulation.array ? binding_of_kind(session, key, TS_PARAMETER_MEMREF) : NULL;
  uint64_t size = binding ? ts_binding_contents(&session->simulation, binding).bytes : 0;
  if (bytes)
    *bytes = size;
  const ts_loan *loan = ts_loan_for(&session->loans, binding);
  return loan ? loan->data : binding ? binding->data : NULL;
}

// The array keeps pointers into a stream that it has run, so each distinct one is kept.
static const ts_sequence *read_stream(ts_session *session, const void *data, size_t bytes) {
  ts_simulation *simulation = &session->simulation;
  ts_arena *arena = &simulation->arena;
  ts_source file = {"the instruction stream", ts_strndup(arena, data, bytes), bytes};
  ts_sequence *sequence = TS_NEW(arena, ts_sequence);
  *sequence = simulation->sequence ? *simulation->sequence : (ts_sequence){"sequence"};
  ts_txn own = sequence->txn;
  sequence->txn = (ts_txn){0};
  sequence->dynamic = false;
  if (!ts_load_stream(arena, ts_memdup(arena, &file, sizeof file), simulation->config->device, &sequence->txn,
                      &simulation->diags))
    return NULL;
  if (own.words.count && own.words.count == sequence->txn.words.count &&
      !memcmp(own.words.items, sequence->txn.words.items, 4 * own.words.count))
    sequence->txn = own; // which knows its source lines
  return *ts_map_slot(arena, &session->streams, file.text, bytes) = sequence;
}

int ts_session_set_instructions(ts_session *session, const void *data, size_t bytes) {
  if (is_between_launches(session)) {
    const ts_sequence *known = ts_map_get(&session->streams, data, bytes);
    const ts_sequence *sequence = known ? known : read_stream(session, data, bytes);
    session->simulation.sequence = sequence ? sequence : session->simulation.sequence;
  }
  return ts_session_status(session);
}

int ts_session_choose_sequence(ts_session *session, const char *name) {
  ts_simulation *simulation = &session->simulation;
  const ts_sequence *sequence;
  size_t index;
  if (!is_between_launches(session) ||
      !ts_choose_sequence(&simulation->design, name, &sequence, &index, &simulation->diags) ||
      sequence == simulation->sequence)
    return ts_session_status(session);
  const ts_config *config = &simulation->design.image.configs.items[index];
  if (simulation->design.compiled || (config != simulation->config && !simulation->ran)) {
    ts_error(&simulation->diags, TS_NOWHERE, "open the design with --sequence %s to run that one", name);
    return ts_session_status(session);
  }
  if (config != simulation->config)
    ts_array_configure(simulation->array, simulation->config = config);
  simulation->sequence = sequence;
  return ts_session_status(session);
}

int ts_session_launch(ts_session *session) {
  if (!ts_session_status(session) && ts_copy_loans_in(&session->loans, &session->simulation)) {
    session->finished = ts_simulation_run(&session->simulation);
    ts_copy_loans_out(&session->loans);
  }
  return ts_session_status(session);
}

int ts_session_step(ts_session *session, uint64_t cycles) {
  if (ts_session_status(session) || !ts_copy_loans_in(&session->loans, &session->simulation))
    return 0;
  bool unfinished = ts_simulation_proceed(&session->simulation, cycles);
  ts_copy_loans_out(&session->loans);
  session->finished = !unfinished && !ts_session_status(session);
  return unfinished;
}

static bool call_back(ts_simulation *simulation) {
  ts_session *session = (ts_session *)simulation;
  return session->callback(session, session->context);
}

void ts_session_watch(ts_session *session, int (*callback)(ts_session *session, void *context), void *context) {
  session->callback = callback;
  session->context = context;
  session->simulation.progress = callback ? call_back : NULL;
}

int ts_session_finish(ts_session *session) {
  if (session->simulation.ran)
    ts_simulation_finish(&session->simulation);
  return ts_session_status(session);
}

ts_figures ts_session_figures(const ts_session *session) {
  const ts_simulation *simulation = &session->simulation;
  if (!simulation->array)
    return (ts_figures){0};
  return (ts_figures){simulation->cycles,
                      ts_time_us(simulation),
                      ts_host_us(simulation),
                      simulation->wall.simulate_s,
                      simulation->array->controller.index,
                      simulation->txn.origins.count};
}

uint32_t ts_session_read_register(ts_session *session, int column, int row, uint32_t offset) {
  ts_array *array = session->simulation.array;
  ts_coord at = {column, row};
  if (!array)
    return 0;
  if (!ts_device_contains(array->device, at) || offset != ts_address_offset(array->device, offset))
    return ts_error(array->diags, TS_NOWHERE, "%s has no offset 0x%x in a tile (%d, %d)", array->device->name, offset,
                    column, row);
  return ts_read_register(array, ts_address(array->device, at, offset));
}

int ts_session_finding(const ts_session *session, size_t index, ts_finding *finding) {
  if (index >= session->simulation.diags.list.count)
    return 0;
  const ts_diag *diag = &session->simulation.diags.list.items[index];
  *finding = (ts_finding){diag->kind, diag->severity == TS_ERROR, diag->message,
                          diag->loc.source ? diag->loc.source->name : NULL, diag->loc.line};
  return 1;
}

static ts_text fresh_text(ts_session *session) {
  ts_arena_free(&session->text);
  return (ts_text){&session->text};
}

const char *ts_session_messages(ts_session *session) {
  ts_text text = fresh_text(session);
  ts_diags news = session->simulation.diags;
  if (news.list.count > session->rendered) {
    news.list.items += session->rendered;
    news.list.count -= session->rendered;
    ts_diags_render(&news, &text);
  }
  session->rendered = session->simulation.diags.list.count;
  return ts_text_string(&text);
}

const char *ts_session_summary(ts_session *session) {
  ts_text text = fresh_text(session);
  if (session->finished)
    ts_write_summary(&session->simulation, &text);
  return ts_text_string(&text);
}

const char *ts_session_report(ts_session *session) {
  ts_text text = fresh_text(session);
  if (session->simulation.ran)
    ts_write_report(&session->simulation, &text);
  return ts_text_string(&text);
}
