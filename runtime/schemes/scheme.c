/* The table of schemes. */
#include "schemes/scheme.h"

const struct scheme *const specpar_schemes[SPECPAR_SCHEME_COUNT] = {
    [SPECPAR_STATIC] = &specpar_direct,
    [SPECPAR_RANGES] = &specpar_direct,
    [SPECPAR_WAVEFRONT] = &specpar_wavefront,
    [SPECPAR_INSPECT] = &specpar_inspect,
    [SPECPAR_TRACE] = &specpar_trace,
    [SPECPAR_REPAIR] = &specpar_repair,
    [SPECPAR_SERIAL_COMMIT] = &specpar_serial_commit,
    [SPECPAR_PIPELINED_COMMIT] = &specpar_pipelined_commit,
    [SPECPAR_IN_PLACE] = &specpar_in_place,
    [SPECPAR_FORWARD] = &specpar_forward,
    [SPECPAR_CHECK_ONLY] = &specpar_check_only,
};

const struct scheme *specpar_scheme_for(const struct run *run, enum specpar_scheme scheme) {
  if (scheme == SPECPAR_TRACE && has_scheme(run, SPECPAR_CHECK_ONLY) && specpar_may_check_only(run))
    return &specpar_check_only;
  return scheme == SPECPAR_INSPECT && has_flag(run, SPECPAR_SITE_UNIFORM) ? &specpar_inspect_once
                                                                          : specpar_schemes[scheme];
}
