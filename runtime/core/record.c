/* Makes each site's record on its first call. */
#include "core/record.h"

#include <stdlib.h>
#include <string.h>

static _Atomic(struct record *) records;

struct record *specpar_records(void) { return atomic_load(&records); }

static struct record *new_record(const struct specpar_site *site) {
  size_t file_size = strlen(site->file) + 1, function_size = strlen(site->function) + 1;
  struct record *record = calloc(1, sizeof *record + file_size + function_size);
  if (record) {
    record->file = memcpy(record + 1, site->file, file_size);
    record->function = memcpy(record->file + file_size, site->function, function_size);
    record->line = site->line;
    record->schemes = site->schemes;
  }
  return record;
}

struct record *specpar_record_of(struct specpar_site *site) {
  _Atomic(void *) *slot = (_Atomic(void *) *)&site->record;
  /* Acquire: pairs with the exchange below, in whichever thread called the site first. */
  void *known = atomic_load_explicit(slot, memory_order_acquire);
  struct record *record = known ? NULL : new_record(site);
  if (!record)
    return known;
  if (!atomic_compare_exchange_strong(slot, &known, record)) {
    free(record);
    return known;
  }
  while (!atomic_compare_exchange_weak(&records, &record->next, record))
    continue;
  return record;
}
