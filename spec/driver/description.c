/* Reads a description: words between spaces, where a number is decimal and bytes are "x" and their hex.
 *
 *   driver  = NAME TRACE_PATH answers(the devices' defaults) COUNT platform... COUNT fault...
 *   platform = COUNT(devices) answers device...
 *   device  = OFFLINE HAS_DEFAULTS answers
 *   answers = COUNT (QUERY ERROR KIND value)...      in rising order of QUERY
 *   fault   = CALL ACTION PLATFORM DEVICE QUERY PHASE AMOUNT GARBAGE AFTER TEXT COMPANION
 */
#include "driver.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { KIND_BYTES, KIND_DEVICES, KIND_STRINGS } Kind;

static Answers device_defaults;

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  if (!memory)
    abort();
  return memory;
}

/* The copy ends with a NUL, so it also serves as a string. */
void *duplicate(const void *bytes, size_t size) {
  void *copy = allocate(size, 1);
  return size ? memcpy(copy, bytes, size) : copy;
}

static long long read_number(char **cursor) {
  return strtoll(*cursor, cursor, 10);
}

static int nibble(char digit) {
  return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static char *read_bytes(char **cursor, size_t *size) {
  char *hex = strchr(*cursor, 'x') + 1;
  *size = strcspn(hex, " \n") / 2;
  char *bytes = allocate(*size, 1);
  for (size_t i = 0; i < *size; i++)
    bytes[i] = (char)(nibble(hex[2 * i]) << 4 | nibble(hex[2 * i + 1]));
  *cursor = hex + 2 * *size;
  return bytes;
}

static char *read_text(char **cursor) {
  size_t size;
  return read_bytes(cursor, &size);
}

/* A device is its index on the platform, or -1 for NULL. */
static void *read_pointer(char **cursor, Kind kind, cl_platform_id platform) {
  if (kind == KIND_STRINGS)
    return read_text(cursor);
  long long index = read_number(cursor);
  return index < 0 || !platform ? NULL : &platform->devices[index];
}

static void read_value(char **cursor, Answer *answer, cl_platform_id platform) {
  Kind kind = (Kind)read_number(cursor);
  if (kind == KIND_BYTES) {
    answer->bytes = read_bytes(cursor, &answer->size);
    return;
  }
  size_t count = (size_t)read_number(cursor);
  void **pointers = allocate(count, sizeof(void *));
  for (size_t i = 0; i < count; i++)
    pointers[i] = read_pointer(cursor, kind, platform);
  answer->bytes = pointers;
  answer->size = count * sizeof(void *);
}

static void read_answers(char **cursor, Answers *answers, cl_platform_id platform) {
  answers->count = (size_t)read_number(cursor);
  answers->sorted = allocate(answers->count, sizeof(Answer));
  for (size_t i = 0; i < answers->count; i++) {
    answers->sorted[i].query = (cl_uint)read_number(cursor);
    answers->sorted[i].error = (cl_int)read_number(cursor);
    read_value(cursor, &answers->sorted[i], platform);
  }
}

static void read_platform(char **cursor, cl_platform_id platform) {
  platform->dispatch = &dispatch;
  platform->index = (int)(platform - driver.platforms);
  platform->device_count = (cl_uint)read_number(cursor);
  platform->devices = allocate(platform->device_count, sizeof(struct _cl_device_id));
  read_answers(cursor, &platform->answers, platform);
  for (cl_uint i = 0; i < platform->device_count; i++) {
    cl_device_id device = &platform->devices[i];
    device->dispatch = &dispatch;
    device->index = (int)i;
    device->platform = platform;
    device->offline = read_number(cursor);
    device->answers.fallback = read_number(cursor) ? &device_defaults : NULL;
    read_answers(cursor, &device->answers, platform);
  }
}

static void read_fault(char **cursor, Fault *fault) {
  fault->call = read_text(cursor);
  fault->action = (Action)read_number(cursor);
  fault->platform = read_number(cursor);
  fault->device = read_number(cursor);
  fault->query = read_number(cursor);
  fault->phase = read_number(cursor);
  fault->amount = read_number(cursor);
  fault->garbage = read_number(cursor);
  fault->after = read_number(cursor);
  fault->text = read_text(cursor);
  fault->companion = read_text(cursor);
}

static void read_driver(char *cursor) {
  driver.name = read_text(&cursor);
  char *trace = read_text(&cursor);
  driver.trace = *trace ? open(trace, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
  free(trace);
  read_answers(&cursor, &device_defaults, NULL);
  driver.platform_count = (cl_uint)read_number(&cursor);
  driver.platforms = allocate(driver.platform_count, sizeof(struct _cl_platform_id));
  for (cl_uint i = 0; i < driver.platform_count; i++)
    read_platform(&cursor, &driver.platforms[i]);
  driver.fault_count = (size_t)read_number(&cursor);
  driver.faults = allocate(driver.fault_count, sizeof(Fault));
  for (size_t i = 0; i < driver.fault_count; i++)
    read_fault(&cursor, &driver.faults[i]);
}

/* Without a description the driver has no platforms. */
void read_description(const char *path) {
  FILE *file = fopen(path, "r");
  if (!file)
    return;
  char *text = NULL;
  size_t capacity = 0;
  if (getdelim(&text, &capacity, '\0', file) > 0)
    read_driver(text);
  free(text);
  (void)fclose(file);
}

static int compare_query(const void *query, const void *answer) {
  cl_uint wanted = *(const cl_uint *)query, found = ((const Answer *)answer)->query;
  return (wanted > found) - (wanted < found);
}

const Answer *find_answer(const Answers *answers, cl_uint query) {
  for (; answers; answers = answers->fallback) {
    const Answer *answer =
        answers->count ? bsearch(&query, answers->sorted, answers->count, sizeof(Answer), compare_query)
                       : NULL;
    if (answer)
      return answer;
  }
  return NULL;
}
