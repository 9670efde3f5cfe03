// Runs the clua program in a child of any process.
#ifndef CLUA_HOST_CHILD_H
#define CLUA_HOST_CHILD_H

typedef struct {
  const char *program; // NULL runs the copy of clua that is in this process, without an exec
  int argc;
  char **argv;
  char **environment; // "NAME=value" to add; ends with NULL
  int output;
  int errors;
} Child;

enum { CHILD_NOT_STARTED = 127, CHILD_STATUS_UNKNOWN = -1 };

// Gives the exit status, which is unknown when the host reaps children itself.
int run_child(const Child *child);

#endif
