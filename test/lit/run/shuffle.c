// A shuffle's chunks conflict on the same few pages, so threads race to save and to restore them.
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=shuffle {{.*}} calls=60 {{.*}} conflicts={{[1-9][0-9]+}}
#include "Inputs/test.h"

enum { N = 1500, ROUNDS = 60 };
static int cards[N];

KERNEL void shuffle(int *deck, int n, uint64_t seed) {
  for (int i = n - 1; i > 0; i--) {
    const uint64_t j = mix(seed + i) % (i + 1);
    const int card = deck[i];
    deck[i] = deck[j];
    deck[j] = (int)mix(card); // A plain swap would be deferred, and never conflict.
  }
}

SEQUENTIAL int main(void) {
  permute(cards, N);
  for (int round = 0; round < ROUNDS; round++) {
    shuffle(cards, N, (uint64_t)round << 32);
    SHOW(cards);
  }
}
