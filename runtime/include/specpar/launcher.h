/* The protocol between `specpar run` and the runtime of the program that it starts.
 *
 * The launcher puts its process ID, in decimal, in the variable. The runtime speculates without
 * undo only while that is its parent. If such a speculation fails, it sends the signal to its
 * parent and then SIGKILL to itself. */
#ifndef SPECPAR_LAUNCHER_H
#define SPECPAR_LAUNCHER_H

#include <signal.h>

#define SPECPAR_LAUNCHER_VARIABLE "SPECPAR_LAUNCHER"
#define SPECPAR_LAUNCHER_SIGNAL SIGUSR1

#endif
