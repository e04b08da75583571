/* Preloaded into a process, whose time of day is then off by the seconds in $FAULTS/skew, a native 64-bit number. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static int (*true_clock)(clockid_t, struct timespec *);
static volatile int64_t *skew_s;

__attribute__((constructor)) static void map_skew(void) {
  char path[4096];
  snprintf(path, sizeof path, "%s/skew", getenv("FAULTS"));
  int file = open(path, O_RDONLY);
  skew_s = mmap(NULL, sizeof *skew_s, PROT_READ, MAP_SHARED, file, 0);
  if (skew_s == MAP_FAILED) abort();
  close(file);
  true_clock = dlsym(RTLD_NEXT, "clock_gettime");
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  int failed = true_clock(clock, time);
  if (!failed && clock == CLOCK_REALTIME) time->tv_sec += *skew_s;
  return failed;
}
