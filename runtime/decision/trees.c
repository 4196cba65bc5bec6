/* Written by utils/train.sh from 255 loops on 2 cores. */
#include "specpar/decision.h"

// clang-format off
static const struct specpar_decision PARALLEL[] = {
  {2, 2, .feature = SPECPAR_FEATURE_GUARD},
    {.count = 1, .answers = {1}},
    {3, 4, .feature = SPECPAR_FEATURE_GUARD},
      {.count = 1, .answers = {1}},
      {57128, 6, .feature = SPECPAR_FEATURE_CALL_NS},
        {.count = 1, .answers = {0}},
        {.count = 1, .answers = {1}},
};

static const struct specpar_decision SCHEME[] = {
  {218, 10, .feature = SPECPAR_FEATURE_WRITE_RATIO},
    {2517993, 7, .feature = SPECPAR_FEATURE_ITERATION_PS},
      {6, 4, .feature = SPECPAR_FEATURE_RATIO},
        {.count = 4, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT}},
        {488730, 6, .feature = SPECPAR_FEATURE_ITERATION_PS},
          {.count = 6, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_TRACE, SPECPAR_REPAIR}},
          {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_REPAIR, SPECPAR_TRACE, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_IN_PLACE, SPECPAR_FORWARD}},
      {1024, 9, .feature = SPECPAR_FEATURE_WRITES},
        {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_REPAIR, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_TRACE, SPECPAR_IN_PLACE, SPECPAR_FORWARD}},
        {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_TRACE, SPECPAR_REPAIR, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_IN_PLACE, SPECPAR_FORWARD}},
    {106849, 12, .feature = SPECPAR_FEATURE_ITERATION_PS},
      {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_TRACE, SPECPAR_WAVEFRONT, SPECPAR_REPAIR, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_IN_PLACE, SPECPAR_FORWARD}},
      {1, 14, .feature = SPECPAR_FEATURE_GUARD},
        {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_TRACE, SPECPAR_REPAIR, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_IN_PLACE, SPECPAR_FORWARD}},
        {648986, 16, .feature = SPECPAR_FEATURE_ITERATION_PS},
          {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_REPAIR, SPECPAR_TRACE, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_FORWARD, SPECPAR_IN_PLACE}},
          {.count = 10, .answers = {SPECPAR_STATIC, SPECPAR_RANGES, SPECPAR_INSPECT, SPECPAR_WAVEFRONT, SPECPAR_TRACE, SPECPAR_REPAIR, SPECPAR_SERIAL_COMMIT, SPECPAR_PIPELINED_COMMIT, SPECPAR_IN_PLACE, SPECPAR_FORWARD}},
};

static const struct specpar_decision THREADS[] = {
  {.count = 1, .answers = {0}},
};

static const struct specpar_decision CHUNK[] = {
  {4, 4, .feature = SPECPAR_FEATURE_SCHEME},
    {2, 3, .feature = SPECPAR_FEATURE_SCHEME},
      {.count = 1, .answers = {10}},
      {.count = 1, .answers = {2}},
    {4, 6, .feature = SPECPAR_FEATURE_GUARD},
      {.count = 1, .answers = {6}},
      {.count = 1, .answers = {2}},
};

const struct specpar_decision *const specpar_trees[] = {PARALLEL, SCHEME, THREADS, CHUNK};
const unsigned specpar_trained_cores = 2;
