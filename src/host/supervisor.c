// Runs the script in a worker process, and outlives the drivers that kill it.
#include "host/faults.h"
#include "host/host.h"
#include "system/system.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

// Time is counted in ticks that we waited through, so that a suspended job is not taken for a hung one.
enum { TICKS_PER_SECOND = 50, GRACE_TICKS = TICKS_PER_SECOND };
static const struct timespec tick = {.tv_nsec = 1000000000 / TICKS_PER_SECOND};

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};

typedef struct {
  Watch *watch;
  sigset_t awaited;
  sigset_t original_mask;
  pid_t worker;
  unsigned turns[WATCH_LANES];
  long ticks_in_turn[WATCH_LANES];
} Supervisor;

typedef struct {
  Cause cause;
  int detail;
  const Lane *overdue;
} Ending;

static bool is_in_call(const Lane *lane) {
  return atomic_load(&lane->turn) % 2 == 1;
}

static int count_calls(const Watch *watch, const Lane **last) {
  int count = 0;
  for (const Lane *lane = watch->lanes; lane < watch->lanes + WATCH_LANES; lane++) {
    if (is_in_call(lane)) {
      *last = lane;
      count++;
    }
  }
  return count;
}

static const Lane *find_overdue(Supervisor *supervisor) {
  for (int i = 0; i < WATCH_LANES; i++) {
    unsigned turn = atomic_load(&supervisor->watch->lanes[i].turn);
    supervisor->ticks_in_turn[i] = turn == supervisor->turns[i] ? supervisor->ticks_in_turn[i] + 1 : 0;
    supervisor->turns[i] = turn;
    if (turn % 2 == 1 &&
        (double)supervisor->ticks_in_turn[i] >= supervisor->watch->timeout * TICKS_PER_SECOND)
      return &supervisor->watch->lanes[i];
  }
  return NULL;
}

// A worker stuck in the kernel outlives SIGKILL, so even this wait has an end.
static bool reap_within_grace(const Supervisor *supervisor) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  for (int ticks = 0; ticks < GRACE_TICKS; ticks++) {
    if (waitpid(supervisor->worker, NULL, WNOHANG) != 0)
      return true;
    sigtimedwait(&child_ended, NULL, &tick);
  }
  return false;
}

static void kill_worker(const Supervisor *supervisor) {
  kill(supervisor->worker, SIGKILL);
  reap_within_grace(supervisor);
}

// Gives whether the worker is gone. A user's script gets the signal itself, as it would under `lua`.
static bool pass_on(const Supervisor *supervisor, const siginfo_t *received) {
  const Lane *lane;
  if (supervisor->watch->is_repeatable || count_calls(supervisor->watch, &lane) > 0) {
    kill_worker(supervisor);
    return true;
  }
  bool is_from_keyboard = received->si_code > 0 && received->si_signo != SIGHUP;
  if (!is_from_keyboard)
    kill(supervisor->worker, received->si_signo);
  if (received->si_signo == SIGINT || is_from_keyboard)
    return false;
  if (!reap_within_grace(supervisor))
    kill_worker(supervisor);
  return true;
}

static Ending await_worker(Supervisor *supervisor) {
  for (;;) {
    siginfo_t received;
    int signal = sigtimedwait(&supervisor->awaited, &received, &tick);
    int status;
    if (signal > 0 && signal != SIGCHLD && pass_on(supervisor, &received))
      return (Ending){CAUSE_SIGNAL, signal, NULL};
    if (waitpid(supervisor->worker, &status, WNOHANG) == supervisor->worker)
      return WIFSIGNALED(status) ? (Ending){CAUSE_SIGNAL, WTERMSIG(status), NULL}
                                 : (Ending){CAUSE_EXIT, WEXITSTATUS(status), NULL};
    const Lane *overdue = signal < 0 ? find_overdue(supervisor) : NULL;
    if (overdue || (signal < 0 && atomic_load(&supervisor->watch->is_finished))) {
      kill_worker(supervisor);
      return (Ending){CAUSE_DEADLINE, 0, overdue};
    }
  }
}

static bool start_worker(Supervisor *supervisor, const Invocation *invocation) {
  Watch *watch = supervisor->watch;
  memset(watch->lanes, 0, sizeof watch->lanes);
  memset(supervisor->turns, 0, sizeof supervisor->turns);
  watch->position = watch->last_masked_position = 0;
  watch->is_repeatable = watch->has_called_driver = false;
  pid_t self = getpid();
  if ((supervisor->worker = fork()) != 0)
    return supervisor->worker > 0;
  system_die_with(self);
  sigprocmask(SIG_SETMASK, &supervisor->original_mask, NULL);
  run_worker(invocation, watch);
}

static void catch_signals(Supervisor *supervisor) {
  signal(SIGCHLD, SIG_DFL);
  sigemptyset(&supervisor->awaited);
  sigaddset(&supervisor->awaited, SIGCHLD);
  for (size_t i = 0; i < sizeof ending_signals / sizeof *ending_signals; i++) {
    struct sigaction action;
    if (sigaction(ending_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
      sigaddset(&supervisor->awaited, ending_signals[i]);
  }
  sigprocmask(SIG_BLOCK, &supervisor->awaited, &supervisor->original_mask);
}

// One core file tells all there is to know.
static void stop_core_files(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

static int end_likewise(Ending ending) {
  if (ending.cause == CAUSE_EXIT)
    return ending.detail;
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, ending.detail);
  signal(ending.detail, SIG_DFL);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(ending.detail);
  return 128 + ending.detail;
}

static bool is_drivers_doing(const Supervisor *supervisor, Ending ending, int calls) {
  bool is_from_outside = ending.detail == SIGPIPE || sigismember(&supervisor->awaited, ending.detail) == 1;
  if (ending.cause == CAUSE_SIGNAL && is_from_outside)
    return false;
  if (calls > 0 || ending.overdue)
    return true;
  // A script's C module may exit, but a bundled script only ever finishes.
  bool is_crash = ending.cause == CAUSE_SIGNAL && ending.detail != SIGKILL;
  return supervisor->watch->has_called_driver &&
         (is_crash || (ending.cause == CAUSE_EXIT && supervisor->watch->is_repeatable));
}

static int give_up(const Watch *watch, const Fault *fault) {
  FaultText text;
  describe_fault(watch, fault, &text);
  fprintf(stderr, "clua: %s %s %s\n", text.library ? text.library : "a driver", text.cause, text.place);
  return STATUS_DRIVER_FAULT;
}

enum { RUN_AGAIN = -1 };

static int judge(Supervisor *supervisor, Invocation *invocation, Ending ending) {
  Watch *watch = supervisor->watch;
  if (atomic_load(&watch->is_finished))
    return watch->status;
  const Lane *suspect = NULL;
  int calls = count_calls(watch, &suspect);
  if (!is_drivers_doing(supervisor, ending, calls))
    return end_likewise(ending);
  watch->is_serial = true;
  if (calls > 1 && !ending.overdue && watch->is_repeatable)
    return RUN_AGAIN;
  const Fault *fault =
      record_fault(watch, ending.overdue ? ending.overdue : suspect, ending.cause, ending.detail);
  if (watch->fault_count == WATCH_FAULTS || invocation->is_diagnosis)
    return give_up(watch, fault);
  invocation->is_diagnosis = !watch->is_repeatable && fault->note.call == CALL_clGetPlatformIDs;
  return watch->is_repeatable || invocation->is_diagnosis ? RUN_AGAIN : give_up(watch, fault);
}

int supervise(Invocation *invocation) {
  Supervisor supervisor = {.watch = system_shared_memory(sizeof(Watch))};
  Watch *watch = supervisor.watch;
  catch_signals(&supervisor);
  int status = RUN_AGAIN;
  if (watch) {
    watch->timeout = invocation->timeout;
    watch->notes = system_memory_file();
  }
  while (status == RUN_AGAIN) {
    if (!watch || !start_worker(&supervisor, invocation)) {
      perror("clua: cannot start a worker");
      return STATUS_FAILED;
    }
    Ending ending = await_worker(&supervisor);
    stop_core_files();
    if (watch->temporary_file[0])
      unlink(watch->temporary_file);
    status = judge(&supervisor, invocation, ending);
  }
  return status;
}
