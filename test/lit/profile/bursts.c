// A long run is sampled from start to end, and its counts stay exact. Dependences start only after
// the first burst is over.
// RUN: %specpar-cc -O2 --specpar-profile-generate %s -o %t && rm -f %t.json
// RUN: env SPECPAR_PROFILE=%t.json %t && %counts %t.json | FileCheck %s
unsigned cells[1024];
long n = 60000000;

int main(void) {
  // CHECK: main:[[#@LINE+2]] calls=1 iterations=60000000 most=60000000 tracked={{[1-5]?[0-9]{7}$}}
  // CHECK: flow [[#@LINE+3]]->[[#@LINE+3]] {{.*}} distance=1024
  for (long i = 0, count = n; i < count; i++)
    if (i > count / 4)
      cells[i % 1024] = cells[i % 1024] / (unsigned)(i | 1) + 1;
  return 0;
}
