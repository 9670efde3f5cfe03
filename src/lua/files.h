#ifndef CLUA_LUA_FILES_H
#define CLUA_LUA_FILES_H

#include "lua/bindings.h"

#include <dirent.h>

// Owns a descriptor or a folder while Lua may raise.
typedef struct {
  int descriptor;
  DIR *folder;
} FileHandle;

FileHandle *push_file_handle(lua_State *L);

// Reads to the end, and closes the file. Gives false and sets errno on failure: EFBIG past the limit.
bool push_file_contents(lua_State *L, FileHandle *file, size_t limit);

bool write_all(int descriptor, const char *text, size_t size);

#endif
