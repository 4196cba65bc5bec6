/* The time that the whole process may still lose to trying schemes. It grows with the time that the
 * process runs, so all sites together stay within the promise. For the thread that has the team. */
#ifndef SPECPAR_POLICY_ALLOWANCE_H
#define SPECPAR_POLICY_ALLOWANCE_H

#include <stdint.h>

/* Since the runtime was loaded. */
uint64_t specpar_age_ns(uint64_t now);
/* For a process that is sure to run for `ahead_ns` more. It may be negative. */
int64_t specpar_allowance(uint64_t now, uint64_t ahead_ns);
/* How long until the allowance has grown by so much, or until it is worth asking again. */
uint64_t specpar_allowance_wait(uint64_t missing_ns);
/* Books time that was saved or, if negative, lost. */
void specpar_allowance_book(int64_t gain_ns);

#endif
