/* Optional hints for SpecPar. Put one before a function's definition. No hint switches a guard off,
 * so none can change a result, and other compilers ignore them. */
#ifndef SPECPAR_H
#define SPECPAR_H

#if defined(__clang__)
#define SPECPAR_HINT(name) __attribute__((annotate(name), noinline))
#else
#define SPECPAR_HINT(name)
#endif

/* The function only ever runs on the thread that calls it: its loops stay sequential, and so does
 * any iteration of another loop that calls it. */
#define SPECPAR_SEQUENTIAL SPECPAR_HINT("specpar.sequential")

/* The function's loops are worth trying, even if they look too small or too serial. Whether they
 * then run in parallel is still decided by timing them. */
#define SPECPAR_TRY SPECPAR_HINT("specpar.try")

#endif
