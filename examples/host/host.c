// Lets a Lua policy choose the device for this program's own context. Usage: host POLICY.lua
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <clua.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>

enum { DEVICE_LIMIT = 64, NAME_SIZE = 256 };

typedef struct {
  const char *policy;
  cl_device_id offered[DEVICE_LIMIT];
  cl_uint count;
  cl_device_id chosen;
} Choice;

// Calls the policy with the list of devices. Any step may raise, so this runs under lua_pcall.
static int ask_policy(lua_State *L) {
  Choice *choice = lua_touserdata(L, 1);
  luaL_openlibs(L);
  luaL_requiref(L, "clua", luaopen_clua, 0);
  if (luaL_loadfile(L, choice->policy) != LUA_OK)
    return lua_error(L);
  lua_newtable(L);
  for (cl_uint i = 0; i < choice->count && i < DEVICE_LIMIT; i++) {
    clua_push_device(L, choice->offered[i]);
    lua_rawseti(L, -2, i + 1);
  }
  lua_call(L, 1, 1);
  choice->chosen = clua_check_device(L, -1);
  return 0;
}

static int fail(const char *message) {
  fprintf(stderr, "host: %s\n", message);
  return 1;
}

static int use(cl_device_id device) {
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  if (!context)
    return fail("cannot make a context");
  char name[NAME_SIZE] = "";
  clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
  printf("made a context on %s\n", name);
  clReleaseContext(context);
  return 0;
}

int main(int argc, char **argv) {
  if (argc != 2)
    return fail("usage: host POLICY.lua");
  Choice choice = {.policy = argv[1]};
  cl_platform_id platform;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, DEVICE_LIMIT, choice.offered, &choice.count) != CL_SUCCESS)
    return fail("no devices");

  lua_State *L = luaL_newstate();
  if (!L)
    return fail("out of memory");
  lua_pushcfunction(L, ask_policy);
  lua_pushlightuserdata(L, &choice);
  int status = lua_pcall(L, 1, 0, 0) == LUA_OK ? use(choice.chosen) : fail(luaL_tolstring(L, -1, NULL));
  lua_close(L);
  return status;
}
