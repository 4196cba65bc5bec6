/* Seeded random numbers, and threads that start together. */
#ifndef SPECPAR_TEST_SUPPORT_H
#define SPECPAR_TEST_SUPPORT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* SplitMix64. */
static inline uint64_t random_word(uint64_t *seed) {
  uint64_t z = *seed += 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

/* Both ends are included. */
static inline int64_t random_between(uint64_t *seed, int64_t low, int64_t high) {
  return low + (int64_t)(random_word(seed) % (uint64_t)(high - low + 1));
}

enum { RACERS = 4 };

struct race {
  void (*job)(unsigned racer, void *argument);
  void *argument;
  pthread_barrier_t start;
  atomic_uint arrived;
};

static inline void *run_racer(void *argument) {
  struct race *race = argument;
  const unsigned racer = race->arrived++;
  pthread_barrier_wait(&race->start);
  race->job(racer, race->argument);
  return NULL;
}

/* Runs `job` on RACERS threads at once, and waits for them. */
static inline void run_race(void (*job)(unsigned racer, void *argument), void *argument) {
  struct race race = {.job = job, .argument = argument};
  pthread_t threads[RACERS];
  pthread_barrier_init(&race.start, NULL, RACERS);
  for (int t = 0; t < RACERS; t++)
    if (pthread_create(&threads[t], NULL, run_racer, &race))
      abort();
  for (int t = 0; t < RACERS; t++)
    pthread_join(threads[t], NULL);
  pthread_barrier_destroy(&race.start);
}

#endif
