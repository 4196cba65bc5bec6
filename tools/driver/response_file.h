/* Reads and writes lists of arguments in the syntax of clang's response and configuration files.
 * Lists are stb_ds arrays. The driver ends in exec, so it frees nothing. */
#ifndef SPECPAR_DRIVER_RESPONSE_FILE_H
#define SPECPAR_DRIVER_RESPONSE_FILE_H

#include <stdbool.h>

/* Appends `argument` to `*list`, or what the file holds if it is a readable @FILE. Returns whether
 * it read a file. */
bool append_expanded(const char ***list, const char *argument);

/* Returns the path of an in-memory file that holds `list` and survives exec. */
const char *write_arguments(const char **list);

/* Returns a new string, formatted as by printf. */
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);

#endif
