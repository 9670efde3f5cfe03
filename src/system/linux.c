#include "system/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *system_library_at(const void *address) {
  Dl_info found;
  return dladdr(address, &found) ? found.dli_fname : NULL;
}

// The kernel checks the address for us. Sanitizers would report the attempt if it went through write().
bool system_read_foreign(void *copy, const void *address, size_t size) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
    return false;
  bool copied =
      syscall(SYS_write, ends[1], address, size) == (long)size && read(ends[0], copy, size) == (ssize_t)size;
  close(ends[0]);
  close(ends[1]);
  return copied;
}

void system_die_with(pid_t parent) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
}

void system_close_other_files(void) {
  closefrom(STDERR_FILENO + 1);
}

void *system_shared_memory(size_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

int system_memory_file(void) {
  return memfd_create("clua", MFD_CLOEXEC);
}

static void exit_at_once(int status, void *unused) {
  (void)unused;
  _exit(status);
}

void system_skip_earlier_exit_handlers(void) {
  on_exit(exit_at_once, NULL);
}

const char *system_own_program(void) {
  return "/proc/self/exe";
}

int system_terminal_width(int descriptor) {
  struct winsize size;
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

const char *system_signal_abbreviation(int signal) {
  return sigabbrev_np(signal);
}
