// clua: OpenCL platforms, devices and contexts for Lua.
//
// Every function may raise a Lua error, so call them from a lua_CFunction or under lua_pcall.
#ifndef CLUA_H
#define CLUA_H

#define CLUA_VERSION "0.1.0"
#define CLUA_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// Declared as Lua and OpenCL declare them, so that the host chooses its own headers and target version.
struct lua_State;
struct _cl_platform_id;
struct _cl_device_id;
struct _cl_context;

// Pushes the clua module. It sets no global and touches no driver.
CLUA_API int luaopen_clua(struct lua_State *L);

// Each pushes the Lua object for a handle, or nil for NULL. The object takes a reference of its own, and
// gives back only that one when it is closed or collected. The same handle gives the same object.
CLUA_API void clua_push_platform(struct lua_State *L, struct _cl_platform_id *platform);
CLUA_API void clua_push_device(struct lua_State *L, struct _cl_device_id *device);
CLUA_API void clua_push_context(struct lua_State *L, struct _cl_context *context);

// Each gives the handle of the object at `index`, and raises for any other value, a closed object or one
// from a snapshot. The handle is borrowed: retain it to keep it longer than the object.
CLUA_API struct _cl_platform_id *clua_check_platform(struct lua_State *L, int index);
CLUA_API struct _cl_device_id *clua_check_device(struct lua_State *L, int index);
CLUA_API struct _cl_context *clua_check_context(struct lua_State *L, int index);

#ifdef __cplusplus
}
#endif

#endif
