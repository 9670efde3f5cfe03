#include "opencl/loader.h"

#include "system/system.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

EntryPoints loader;

static pthread_once_t once = PTHREAD_ONCE_INIT;
static void *library;
static char failure[512];

// The loader is never closed: drivers keep threads that would outlive their code.
static void open_once(void) {
  library = dlopen(LOADER_NAME, RTLD_LAZY | RTLD_LOCAL);
  if (!library) {
    snprintf(failure, sizeof failure, "%s", dlerror());
    return;
  }
#define LOOK_UP(name) *(void **)&loader.name = dlsym(library, #name);
  ENTRY_POINTS(LOOK_UP)
  if (!loader.clGetPlatformIDs)
    snprintf(failure, sizeof failure, "%s has no clGetPlatformIDs", LOADER_NAME);
}

const char *loader_open(void) {
  pthread_once(&once, open_once);
  return failure[0] ? failure : NULL;
}

bool loader_exports(const char *symbol) {
  return library && dlsym(library, symbol);
}

const char *loader_path(void) {
  return system_library_at(*(void **)&loader.clGetPlatformIDs);
}

const char *call_name(Call call) {
#define CALL_NAME(name) #name,
  static const char *const names[] = {"", "dlopen", ENTRY_POINTS(CALL_NAME)};
  return names[call];
}
