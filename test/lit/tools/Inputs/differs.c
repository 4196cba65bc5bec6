// Behaves differently when the harness asks for statistics, which it does only of a SpecPar build.
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  int watched = getenv("SPECPAR_STATS") != NULL;
#ifdef IN_STATUS
  return watched;
#else
  printf("watched %d\n", watched);
  return 0;
#endif
}
