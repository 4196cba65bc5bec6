/* The launcher's own exit statuses, which are those of env(1) and timeout(1). */
#ifndef SPECPAR_LAUNCHER_STATUS_H
#define SPECPAR_LAUNCHER_STATUS_H

enum { EXIT_LAUNCHER_FAILED = 125, EXIT_CANNOT_EXECUTE = 126, EXIT_NOT_FOUND = 127 };

#endif
