// Passes over whole files that would be slow in Lua.
#include "lua/bindings.h"

#include <iconv.h>
#include <stdint.h>

// FNV-1a: it notices damage and change, and is no defence against an attacker.
static int checksum(lua_State *L) {
  size_t size;
  const unsigned char *bytes = (const unsigned char *)luaL_checklstring(L, 1, &size);
  uint64_t sum = 0xCBF29CE484222325;
  for (size_t i = 0; i < size; i++)
    sum = (sum ^ bytes[i]) * 0x100000001B3;
  lua_pushinteger(L, (lua_Integer)sum);
  return 1;
}

// Gives UTF-8, or nothing if the text is not UTF-16 after all.
static int from_utf16(lua_State *L) {
  size_t unread;
  char *input = (char *)luaL_checklstring(L, 1, &unread);
  size_t room = 2 * unread;
  luaL_Buffer text;
  char *start = luaL_buffinitsize(L, &text, room);
  char *output = start;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1)
    return 0;
  size_t result = iconv(converter, &input, &unread, &output, &room);
  iconv_close(converter);
  luaL_pushresultsize(&text, (size_t)(output - start));
  return result == (size_t)-1 ? 0 : 1;
}

int open_bytes(lua_State *L) {
  static const luaL_Reg functions[] = {{"checksum", checksum}, {"fromUtf16", from_utf16}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
