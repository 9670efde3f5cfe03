// Opens the module, and loads the Lua library that is compiled into it.
#include "clua.h"
#include "lua/bindings.h"

#include <string.h>

static const char environment_key = 0;

static int open_core(lua_State *L) {
  lua_createtable(L, 0, 32);
  add_object_functions(L);
  add_info_functions(L);
  add_device_functions(L);
  add_context_functions(L);
  add_program_functions(L);
  add_table_functions(L);
  set_string(L, "VERSION", CLUA_VERSION);
  return 1;
}

static const luaL_Reg native_modules[] = {
    {"clua.core", open_core},        {"clua.core.json", open_json},         {"clua.core.files", open_files},
    {"clua.core.bytes", open_bytes}, {"clua.core.process", open_process},   {"clua.core.linker", open_linker},
    {"clua.core.lines", open_lines}, {"clua.core.accounts", open_accounts}, {NULL, NULL}};

const EmbeddedChunk *embedded_find(const EmbeddedChunk *chunks, const char *name) {
  for (; chunks->name; chunks++) {
    if (strcmp(chunks->name, name) == 0)
      return chunks;
  }
  return NULL;
}

static int own_require(lua_State *L) {
  push_module(L, luaL_checkstring(L, 1));
  return 1;
}

// The library reads the host's globals, but has its own `require`: a sandbox may have none.
static void push_environment(lua_State *L) {
  if (lua_rawgetp(L, LUA_REGISTRYINDEX, &environment_key) == LUA_TTABLE)
    return;
  lua_pop(L, 1);
  lua_createtable(L, 0, 1);
  lua_pushcfunction(L, own_require);
  lua_setfield(L, -2, "require");
  lua_createtable(L, 0, 1);
  lua_pushglobaltable(L);
  lua_setfield(L, -2, "__index");
  lua_setmetatable(L, -2);
  lua_pushvalue(L, -1);
  lua_rawsetp(L, LUA_REGISTRYINDEX, &environment_key);
}

static int load_module(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  for (const luaL_Reg *native = native_modules; native->name; native++) {
    if (strcmp(native->name, name) == 0)
      return native->func(L);
  }
  const EmbeddedChunk *chunk = embedded_find(embedded_modules, name);
  if (!chunk)
    return luaL_error(L, "module '%s' is not part of clua", name);
  if (luaL_loadbufferx(L, chunk->code, chunk->size, name, "b") != LUA_OK)
    return lua_error(L);
  push_environment(L);
  lua_setupvalue(L, -2, 1);
  lua_call(L, 0, 1);
  return 1;
}

void push_module(lua_State *L, const char *name) {
  luaL_requiref(L, name, load_module, false);
}

void push_module_function(lua_State *L, const char *module, const char *function) {
  push_module(L, module);
  lua_getfield(L, -1, function);
  lua_remove(L, -2);
}

static void offer(lua_State *L, const char *name) {
  lua_pushcfunction(L, load_module);
  lua_setfield(L, -2, name);
}

int luaopen_clua(lua_State *L) {
  luaL_checkversion(L);
  luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
  for (const luaL_Reg *native = native_modules; native->name; native++)
    offer(L, native->name);
  for (const EmbeddedChunk *chunk = embedded_modules; chunk->name; chunk++)
    offer(L, chunk->name);
  lua_pop(L, 1);
  push_module(L, "clua");
  return 1;
}
