// All that clua needs beyond POSIX. A port to another system supplies these functions.
#ifndef CLUA_SYSTEM_SYSTEM_H
#define CLUA_SYSTEM_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

// The path of the library or program that holds an address, or NULL.
const char *system_library_at(const void *address);

// Copies from an address that a driver gave. A bad address gives false, not a crash.
bool system_read_foreign(void *copy, const void *address, size_t size);

// Has this process killed when `parent` ends, however it ends.
void system_die_with(pid_t parent);

// Closes every descriptor above standard error.
void system_close_other_files(void);

// Zeroed memory that stays shared with children after a fork, or NULL.
void *system_shared_memory(size_t size);

// A descriptor of a file that has no name, or -1.
int system_memory_file(void);

// Makes exit() skip the handlers registered so far: in a forked child, they are the parent's.
void system_skip_earlier_exit_handlers(void);

// A path that runs the current program again.
const char *system_own_program(void);

// The width of the terminal on a descriptor, or 0.
int system_terminal_width(int descriptor);

// "SIGSEGV" without its "SIG", or NULL.
const char *system_signal_abbreviation(int signal);

#endif
