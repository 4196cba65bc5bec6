/* Writes SPECPAR_STATS when the process exits. A forked child leaves the file to its parent. */
#include "core/config.h"
#include "core/record.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pid_t first_process;

/* The scheme that did the most work, or the one that the site tries first. */
static enum specpar_scheme main_scheme(const struct record *record) {
  int best = __builtin_ctzll(record->schemes);
  for (int scheme = best; scheme < SPECPAR_SCHEME_COUNT; scheme++)
    if (record->kept[scheme] > record->kept[best])
      best = scheme;
  return best;
}

static json_t *describe_features(const struct specpar_features *features) {
  json_t *object = json_object();
  for (int feature = 0; feature < SPECPAR_FEATURE_COUNT; feature++)
    json_object_set_new(object, specpar_feature_name(feature),
                        json_integer((json_int_t)features->of[feature]));
  return object;
}

static json_t *describe_decision(const struct specpar_features *features) {
  json_t *object = json_object();
  for (int stage = 0; stage < SPECPAR_STAGE_COUNT; stage++) {
    char path[4096] = "";
    FILE *stream = fmemopen(path, sizeof path, "w");
    if (!stream)
      break;
    specpar_decision_print(stream, stage, features);
    fclose(stream);
    json_object_set_new(object, specpar_stage_name(stage), json_string(path));
  }
  return object;
}

static json_t *describe(const struct record *record) {
  json_t *site =
      json_pack("{ss sI ss ss}", "file", record->file, "line", (json_int_t)record->line, "function",
                record->function, "scheme", specpar_scheme_name(main_scheme(record)));
#define X(name) json_object_set_new(site, #name, json_integer((json_int_t)record->name));
  COUNTERS(X)
#undef X
  json_object_set_new(site, "team", json_integer(record->threads));
  if (record->features.of[SPECPAR_FEATURE_CORES]) {
    json_object_set_new(site, "features", describe_features(&record->features));
    json_object_set_new(site, "decision", describe_decision(&record->features));
  }
  return site;
}

__attribute__((constructor)) static void note_process(void) { first_process = getpid(); }

__attribute__((destructor)) static void write_statistics(void) {
  const char *path = specpar_config()->statistics;
  if (!path || getpid() != first_process)
    return;
  json_t *sites = json_array();
  for (const struct record *record = specpar_records(); record; record = record->next)
    json_array_insert_new(sites, 0, describe(record));
  json_t *root = json_pack("{so}", "sites", sites);
  if (json_dump_file(root, path, JSON_INDENT(2)))
    fprintf(stderr, "specpar: cannot write SPECPAR_STATS=%s: %s\n", path, strerror(errno));
  json_decref(root);
}
