// Output and a sum stay in order through conflicts, buffers that are reused, and an exit.
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=report {{.*}} calls=2 parallel_calls=1
// CHECK-DAG: threads=2 function=shared_label {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=conflicts_and_exit {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}} {{.*}}cold_exits={{[1-9]}}
#include "Inputs/test.h"

#include <string.h>

enum { N = 1500 };
static uint64_t cells[N];
static int from[N];
static char label[8];

KERNEL void report(FILE *stream, const uint64_t *in, int n) {
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    char word[4] = {'a' + h % 26, 'a' + (h >> 8) % 26, 0, '\n'};
    printf("%d %s %*d%% %Lg\n", i, word, (int)(h % 5), 3, (long double)h);
    word[0] = 'X';
    if (h % 3 == 0)
      puts(word);
    word[2] = '!';
    fwrite(word, 1, h % 5, stream);
    fprintf(stream, "%c", word[1]);
    putchar('\n');
  }
}

KERNEL void shared_label(const uint64_t *in, int n) {
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    if (h % 400 == 0)
      label[0] = 'a' + h % 26;
    printf("%s.\n", label);
  }
}

KERNEL double conflicts_and_exit(uint64_t *a, const int *index, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) {
    if (index[i] < 0) {
      printf("stopped at %d\n", i);
      exit(4);
    }
    const uint64_t h = a[i] = churn(a[index[i]]);
    s += h / 3.0;
    printf("%d %a\n", i, s);
  }
  return s;
}

static void at_end(void) { SHOW(cells); }

SEQUENTIAL int main(void) {
  static char text[16 * N];
  atexit(at_end);
  randomise(cells, N);
  report(stdout, cells, N);
  FILE *memory = fmemopen(text, sizeof text, "w");
  report(memory, cells, N);
  fclose(memory);
  SHOW(text);
  shared_label(cells, N);
  for (int i = 0; i < N; i++)
    from[i] = i;
  conflicts_and_exit(cells, from, N);
  from[N - 100] = 5;
  conflicts_and_exit(cells, from, N);
  from[N - 50] = -1;
  conflicts_and_exit(cells, from, N);
}
