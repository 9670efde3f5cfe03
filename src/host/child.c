#include "host/child.h"

#include "host/host.h"
#include "system/system.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void drop_signal_handlers(void) {
  for (int number = 1; number < NSIG; number++) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
}

// A daemon may have closed its standard descriptors, so ours are first moved clear of them.
static void redirect(const Child *child) {
  int output = fcntl(child->output, F_DUPFD, STDERR_FILENO + 1);
  int errors = fcntl(child->errors, F_DUPFD, STDERR_FILENO + 1);
  if (output < 0 || errors < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(errors, STDERR_FILENO) < 0)
    _exit(CHILD_NOT_STARTED);
  system_close_other_files();
}

static _Noreturn void become_child(const Child *child, pid_t parent) {
  system_die_with(parent);
  drop_signal_handlers();
  redirect(child);
  for (char **variable = child->environment; *variable; variable++)
    putenv(*variable);
  if (!child->program)
    _exit(host_main(child->argc, child->argv, NULL));
  execvp(child->program, child->argv);
  perror(child->program);
  _exit(CHILD_NOT_STARTED);
}

// The child is a supervisor, which never waits without bound.
int run_child(const Child *child) {
  fflush(NULL); // Or the child would write the host's buffers a second time.
  pid_t parent = getpid();
  pid_t pid = fork();
  if (pid == 0)
    become_child(child, parent);
  if (pid < 0)
    return CHILD_NOT_STARTED;
  int status;
  while (waitpid(pid, &status, 0) < 0) {
    if (errno != EINTR)
      return CHILD_STATUS_UNKNOWN;
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
