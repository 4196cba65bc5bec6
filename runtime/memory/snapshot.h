/* An exact copy of the bytes that a trace read, to tell later whether any of them has changed. */
#ifndef SPECPAR_MEMORY_SNAPSHOT_H
#define SPECPAR_MEMORY_SNAPSHOT_H

#include "memory/trace.h"

size_t specpar_snapshot_size(const struct trace *trace);
/* `snapshot` has that size and is aligned to 8 bytes. Both functions may fault. */
void specpar_snapshot_take(char *snapshot, const struct trace *trace);
bool specpar_snapshot_holds(const char *snapshot, size_t size);

#endif
