// Calls on handles of any kind. Nothing here touches Lua, so any thread may use it.
#ifndef CLUA_OPENCL_CALLS_H
#define CLUA_OPENCL_CALLS_H

#include "opencl/queries.h"
#include "opencl/watch.h"

// One clGet*Info call. Programs and kernels answer for `device`; a kernel's name needs none.
typedef struct {
  const Target *target;
  const Query *query;
  cl_device_id device;
} Question;

cl_int ask_rare_kind(const Question *question, size_t size, void *value, size_t *size_returned);

static inline cl_int ask(const Question *question, size_t size, void *value, size_t *size_returned) {
  const Target *target = question->target;
  uint32_t number = question->query->number;
  if (question->query->kind == KIND_DEVICE)
    return DRIVER_CALL(target, clGetDeviceInfo, number, target->handle, number, size, value, size_returned);
  return ask_rare_kind(question, size, value, size_returned);
}

// Platforms and root devices have no count, and an OpenCL 1.1 driver has no call to retain a device.
bool handle_is_counted(Kind kind, const Target *target);
cl_int handle_retain(Kind kind, const Target *target);
void handle_release(Kind kind, const Target *target);

// The path of the library behind a platform, or NULL.
const char *platform_library(const Target *platform);

// A call that fails may leave anything in place of the handle, and one that succeeds may give none.
cl_int settle_creation(void **handle, cl_int code);

#endif
