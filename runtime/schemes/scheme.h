/* The interface of a scheme. The driver owns windows, containment, commit order and statistics. */
#ifndef SPECPAR_SCHEMES_SCHEME_H
#define SPECPAR_SCHEMES_SCHEME_H

#include "core/window.h"

struct scheme {
  /* The guard for the whole call. */
  bool (*admit)(struct run *run);
  /* Runs the chunks, and leaves memory as after the first `window->kept` of them. */
  void (*run)(struct window *window);
  const struct protocol *protocol; /* of an ordered scheme */
  /* If not null, no page is saved, and this gets those that would have had to be restored. */
  void (*give_up)(const struct specpar_page *page);
  bool undoes;                   /* so a real fault finds memory as in the sequential program */
  bool keeps_logs;               /* whose size limits a window */
  bool repeats_windows;          /* its windows should be the same from call to call */
  unsigned chunks_per_thread[2]; /* at most: for even iterations, and for uneven ones */
  uint64_t window_ns;            /* the sequential time of a first window */
};

extern const struct scheme specpar_direct, specpar_wavefront, specpar_inspect, specpar_inspect_once,
    specpar_trace, specpar_repair, specpar_serial_commit, specpar_pipelined_commit,
    specpar_in_place, specpar_forward, specpar_check_only;

extern const struct scheme *const specpar_schemes[SPECPAR_SCHEME_COUNT];
/* The one that is to run the call's windows, which may be a variant. */
const struct scheme *specpar_scheme_for(const struct run *run, enum specpar_scheme scheme);

#define TRACING_SCHEME(on_undo)                                                                    \
  {.admit = specpar_trace_admit,                                                                   \
   .run = specpar_trace_run,                                                                       \
   .give_up = (on_undo),                                                                           \
   .undoes = true,                                                                                 \
   .keeps_logs = true,                                                                             \
   .chunks_per_thread = {1, 4},                                                                    \
   .window_ns = 500 * MICROSECOND}
#define ORDERED_SCHEME(its_protocol)                                                               \
  {.admit = specpar_sequence_admit,                                                                \
   .run = specpar_sequence_run,                                                                    \
   .protocol = &(its_protocol),                                                                    \
   .chunks_per_thread = {4, 4},                                                                    \
   .window_ns = 1 * MILLISECOND}

bool specpar_trace_admit(struct run *run);
void specpar_trace_run(struct window *window);
/* Whether `check-only` may stand in for `trace`. */
bool specpar_may_check_only(const struct run *run);
/* Whether the library calls of a speculative body can be made. */
bool specpar_library_admits(const struct run *run);

/* Compares the footprints of the call, unless their inputs are those of the last one. True if every
 * pair that fails has the `excuse` flag. */
bool specpar_ranges_hold(struct run *run, unsigned excuse);
/* After that: whether those of different arrays are apart altogether, and what they are. */
bool specpar_ranges_apart(const struct run *run);
const struct specpar_form *specpar_ranges_forms(const struct run *run);
/* Whether the footprints allow a pipeline, with which lag, and how long its inner loop is. */
bool specpar_wavefront_lag(struct run *run, uint64_t *lag, uint64_t *length);
/* The fastest uninstrumented body that the footprints allow. */
specpar_body *specpar_direct_body(struct run *run);

#endif
