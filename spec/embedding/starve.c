// Makes Lua's allocator fail at each point in turn, and prints the number of points and the job's result.
#include "host.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

// Lua asks a second time after an emergency collection.
enum { ONE_SHORTAGE = 2 };

typedef struct {
  long granted_first;
  long refusals;
  bool has_refused;
} Budget;

static void *allocate(void *context, void *block, size_t old_size, size_t size) {
  Budget *budget = context;
  if (size == 0) {
    free(block);
    return NULL;
  }
  bool grows = !block || size > old_size;
  if (grows && budget->granted_first-- <= 0 && budget->refusals > 0) {
    budget->refusals--;
    budget->has_refused = true;
    return NULL;
  }
  return realloc(block, size);
}

static void expect(lua_State *L, int status, const char *result, const char *when) {
  if (status != LUA_OK || strcmp(lua_tostring(L, -1), result) != 0)
    die(when, lua_tostring(L, -1));
}

// The job must raise for want of memory, or else be right. After a passing shortage, the state must work
// again.
static bool starve_at(const Job *job, const char *result, long point, long refusals) {
  Budget budget = {0};
  lua_State *L = lua_newstate(allocate, &budget);
  protect(L, prepare_state, job);
  // Lua 5.4 itself never recovers from a shortage while it makes its first large buffer's metatable.
  (void)luaL_dostring(L, "string.rep(' ', 100000)");
  budget = (Budget){.granted_first = point, .refusals = refusals};
  int status = protect(L, run_job, job);
  if (status == LUA_OK || !strstr(lua_tostring(L, -1), "not enough memory"))
    expect(L, status, result, "in a shortage");
  if (refusals == ONE_SHORTAGE || !budget.has_refused)
    budget.refusals = 0;
  if (refusals == ONE_SHORTAGE)
    expect(L, protect(L, run_job, job), result, "after a shortage");
  lua_close(L);
  return budget.has_refused;
}

void run_starved(const Job *job, long stride) {
  char census[CENSUS_SIZE];
  take_census(census);
  char *result = run_in_new_state(job);
  long points = 0;
  while (starve_at(job, result, points * stride, LONG_MAX)) {
    starve_at(job, result, points * stride, ONE_SHORTAGE);
    check_census(census);
    points++;
  }
  printf("%ld %s", points, result);
  free(result);
}
