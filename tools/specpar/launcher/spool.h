/* Spools: unlinked files in $TMPDIR that hold a stream. Any failure ends the launcher. */
#ifndef SPECPAR_LAUNCHER_SPOOL_H
#define SPECPAR_LAUNCHER_SPOOL_H

#include <stdbool.h>
#include <sys/types.h>

enum { BLOCK_BYTES = 64 << 10 }; /* a pipe's default capacity */

int spool_create(void);
off_t spool_size(int spool);

/* Appends what one read of `source` gives. Returns false at the end of `source`. */
bool spool_fill(int spool, int source, const char *source_name);

/* Returns the number of bytes read, which is 0 at the end. */
size_t spool_read(int spool, off_t offset, char block[BLOCK_BYTES]);

void spool_copy(int spool, int target, const char *target_name);

#endif
