/* Preloaded into a service. While $FAULTS/hold exists, fsync waits; while $FAULTS/fail exists, it fails. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *in_faults(char *path, const char *name) {
  snprintf(path, 4096, "%s/%s", getenv("FAULTS"), name);
  return path;
}

int fsync(int fd) {
  char path[4096];
  while (access(in_faults(path, "hold"), F_OK) == 0) {
    close(creat(in_faults(path, "held"), 0600));
    usleep(2000);
  }
  if (access(in_faults(path, "fail"), F_OK) == 0) {
    errno = EIO;
    return -1;
  }
  return syscall(SYS_fsync, fd);
}

int fdatasync(int fd) { return fsync(fd); }
