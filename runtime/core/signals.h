/* Keeps the program's signals and speculation apart. All but `specpar_contain` are for the thread
 * that holds the team. */
#ifndef SPECPAR_CORE_SIGNALS_H
#define SPECPAR_CORE_SIGNALS_H

#include "specpar/abi.h"

#include <signal.h>

/* Blocks asynchronous signals, so that no handler sees or abandons a half-done window. If the wait
 * may be long, signals without a handler stay open, so that Ctrl-C still ends the program. */
void specpar_signals_hold(bool for_long, sigset_t *previous);
void specpar_signals_restore(const sigset_t *previous);

/* Whether a handler of the program would see memory after a real fault. */
bool specpar_program_handles_faults(bool including_division);

/* Installs the fault handlers unless they are in place, and puts the program's own back. */
void specpar_faults_catch(void);
void specpar_faults_release(void);

/* Calls `action`. A fault in it, or `__specpar_abandon`, ends it early with a status. */
enum specpar_status specpar_contain(enum specpar_status (*action)(void *), void *argument);

#endif
