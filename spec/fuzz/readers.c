// A libFuzzer target for the file readers. They are mostly Lua, so a hook counts the steps from line to line.
#include <lauxlib.h>
#include <lualib.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { COUNTERS = 1 << 16, LINE_FACTOR = 40503, FUNCTION_FACTOR = 2749 };

__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];
static unsigned previous_line;
static lua_State *state;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

// A function's first and last line tell its file well enough, and are the same in every run.
static void count_line(lua_State *L, lua_Debug *place) {
  lua_getinfo(L, "S", place);
  unsigned line =
      (unsigned)place->currentline * LINE_FACTOR +
      (unsigned)(place->linedefined * FUNCTION_FACTOR + place->lastlinedefined * FUNCTION_FACTOR / 2);
  uint8_t *counter = &counters[(line ^ previous_line) % COUNTERS];
  *counter += *counter < UINT8_MAX;
  previous_line = line >> 1;
}

static void must(int status) {
  if (status != LUA_OK) {
    fprintf(stderr, "finding: %s\n", lua_tostring(state, -1));
    abort();
  }
}

// Calls a function of spec/fuzz/target.lua, which stays at the bottom of the stack.
static void call(const char *function, const uint8_t *data, size_t size, unsigned seed) {
  if (!state) {
    state = luaL_newstate();
    luaL_openlibs(state);
    must(luaL_dostring(state, "return (require 'spec.fuzz.target')"));
  }
  lua_settop(state, 1);
  lua_getfield(state, 1, function);
  lua_pushlstring(state, (const char *)data, size);
  lua_pushinteger(state, seed);
  previous_line = 0;
  lua_sethook(state, count_line, strcmp(function, "read") == 0 ? LUA_MASKLINE : 0, 0);
  must(lua_pcall(state, 2, 1, 0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  call("read", data, size, 0);
  return 0;
}

// Changed bytes seldom leave a file readable, so most changes are to whole lines and values.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  if (seed % 3 == 0)
    return LLVMFuzzerMutate(data, size, room);
  call("mutate", data, size, seed);
  const char *changed = lua_tolstring(state, -1, &size);
  size = size < room ? size : room;
  memcpy(data, changed, size);
  return size;
}
