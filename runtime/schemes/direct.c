/* Schemes `static` and `ranges`: once the footprints are known not to meet, every chunk stands.
 * A `static` site has no footprints left to compare. */
#include "core/inject.h"
#include "schemes/scheme.h"

static bool admit(struct run *run) { return specpar_ranges_hold(run, 0); }

static void run(struct window *window) {
  specpar_inject_into(window);
  specpar_window_execute(window, specpar_direct_body(window->run), window->kept, NULL);
}

const struct scheme specpar_direct = {
    .admit = admit, .run = run, .chunks_per_thread = {8, 32}, .window_ns = 64 * MILLISECOND};
