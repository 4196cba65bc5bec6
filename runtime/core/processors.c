/* The processors that this process may use. */
#include "core/config.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MASK_SETS = 8 }; /* 8192 processors, the kernel's own limit */

/* Reads the first two numbers of a cgroup's file; a missing one, or "max", gives 0. */
static void read_numbers(const char *root, const char *group, const char *name, long numbers[2]) {
  char path[2 * PATH_MAX], text[64] = "", *rest = NULL;
  snprintf(path, sizeof path, "%s%s/%s", root, group, name);
  FILE *file = fopen(path, "re");
  if (file) {
    if (!fgets(text, sizeof text, file))
      text[0] = '\0';
    fclose(file);
  }
  numbers[0] = strtol(text, &rest, 10);
  numbers[1] = strtol(rest, NULL, 10);
}

static long quota_of(const char *group, bool unified) {
  long quota[2], period[2];
  if (unified) {
    read_numbers("/sys/fs/cgroup", group, "cpu.max", quota);
    period[0] = quota[1];
  } else {
    read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_quota_us", quota);
    read_numbers("/sys/fs/cgroup/cpu", group, "cpu.cfs_period_us", period);
  }
  return quota[0] > 0 && period[0] > 0 ? MAX(quota[0] / period[0], 1) : MAX_THREADS;
}

/* The least quota of the process's cgroup and of those above it. */
static long cgroup_quota(void) {
  long quota = MAX_THREADS;
  char line[PATH_MAX];
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file)
    return quota;
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\n")] = '\0';
    bool unified = strncmp(line, "0::", 3) == 0;
    char *group = strchr(line, '/');
    if (!group || !(unified || strstr(line, ":cpu,") || strstr(line, ":cpu:")))
      continue;
    for (char *cut = strchr(group, '\0'); cut; cut = strrchr(group, '/')) {
      *cut = '\0';
      long limit = quota_of(group, unified);
      quota = MIN(quota, limit);
    }
  }
  fclose(file);
  return quota;
}

unsigned specpar_available_processors(void) {
  cpu_set_t mask[MASK_SETS];
  if (sched_getaffinity(0, sizeof mask, mask))
    return 1;
  long allowed = CPU_COUNT_S(sizeof mask, mask), quota = cgroup_quota();
  return (unsigned)MIN(allowed, quota);
}

void specpar_leave_processor(int crowded, unsigned worker, unsigned threads) {
  cpu_set_t allowed[MASK_SETS], wanted[MASK_SETS];
  if (sched_getaffinity(0, sizeof allowed, allowed) ||
      (unsigned)CPU_COUNT_S(sizeof allowed, allowed) < threads)
    return;
  size_t processor = crowded;
  while (worker) {
    processor = (processor + 1) % (sizeof allowed * CHAR_BIT);
    worker -= CPU_ISSET_S(processor, sizeof allowed, allowed);
  }
  CPU_ZERO_S(sizeof wanted, wanted);
  CPU_SET_S(processor, sizeof wanted, wanted);
  if (sched_setaffinity(0, sizeof wanted, wanted) == 0)
    sched_setaffinity(0, sizeof allowed, allowed);
}
