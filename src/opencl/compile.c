#include "opencl/compile.h"

#include "opencl/calls.h"

#include <pthread.h>

// Compilers recurse deeply, and some C libraries give a thread very little stack.
enum { COMPILER_STACK_SIZE = 8 << 20 };

static cl_int create_context(Compilation *job, const cl_context_properties *properties) {
  Target *context = job->context;
  cl_int code = CL_SUCCESS;
  cl_int result = DRIVER_CREATE(context->handle, code, context, clCreateContext, 0, properties, 1,
                                &job->device, NULL, NULL);
  return settle_creation(&context->handle, result);
}

// Made with no properties, this context also answers the report's question about the NULL platform.
static cl_int open_context(Compilation *job) {
  job->last_call = CALL_clCreateContext;
  cl_int code = create_context(job, NULL);
  if (code != CL_INVALID_PLATFORM && code != CL_INVALID_VALUE && code != CL_INVALID_PROPERTY)
    return code;
  job->needed_platform = true;
  cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)job->platform, 0};
  return create_context(job, properties);
}

static cl_int create_program(Compilation *job) {
  Target *program = job->program;
  cl_int code = CL_SUCCESS;
  job->last_call = CALL_clCreateProgramWithSource;
  cl_int result = DRIVER_CREATE(program->handle, code, program, clCreateProgramWithSource, 0,
                                job->context->handle, 1, &job->source, &job->source_size);
  return settle_creation(&program->handle, result);
}

static void *compile(void *argument) {
  Compilation *job = argument;
  job->code = job->context->handle ? CL_SUCCESS : open_context(job);
  if (job->code == CL_SUCCESS)
    job->code = create_program(job);
  if (job->code == CL_SUCCESS) {
    job->last_call = CALL_clBuildProgram;
    job->code =
        DRIVER_CALL(job->program, clBuildProgram, 0, job->program->handle, 0, NULL, job->options, NULL, NULL);
  }
  return NULL;
}

static void set_lane(Compilation *job, int lane) {
  job->context->lane = job->program->lane = lane;
}

void compile_all(Compilation *compilations, int count, bool concurrently) {
  pthread_t threads[WATCH_LANES];
  bool has_thread[WATCH_LANES] = {false};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, COMPILER_STACK_SIZE);
  for (int i = 1; i < count && concurrently; i++) {
    set_lane(&compilations[i], i);
    has_thread[i] = pthread_create(&threads[i], &attributes, compile, &compilations[i]) == 0;
  }
  pthread_attr_destroy(&attributes);
  for (int i = 0; i < count; i++) {
    if (has_thread[i])
      pthread_join(threads[i], NULL);
    else
      compile(&compilations[i]);
    set_lane(&compilations[i], 0);
  }
}
