/* The launcher's signals. It has no handlers: it blocks them and reads them from a descriptor. */
#ifndef SPECPAR_LAUNCHER_SIGNALS_H
#define SPECPAR_LAUNCHER_SIGNALS_H

/* Returns a descriptor for SIGCHLD, the runtime's signal and those that ask the launcher to end. */
int signals_watch(void);

/* Returns a pending signal, or 0. */
int signals_next(int watcher);

/* In a child: brings back the mask and the dispositions that the launcher was started with. */
void signals_restore(void);

/* Once no run is left: lets signals end the launcher as they would any program. */
void signals_release(void);

_Noreturn void signals_die(int number);

#endif
