// The user and group databases.
#include "lua/bindings.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>
#include <unistd.h>

enum { ENTRY_SIZE = 1 << 20 };

static int user_name(lua_State *L) {
  struct passwd entry;
  struct passwd *user = NULL;
  getpwuid_r(getuid(), &entry, lua_newuserdata(L, ENTRY_SIZE), ENTRY_SIZE, &user);
  lua_pushstring(L, user ? user->pw_name : NULL);
  return 1;
}

// group(number, user) gives the group's name and whether it lists the user, or nothing.
static int group(lua_State *L) {
  gid_t number = (gid_t)luaL_checkinteger(L, 1);
  const char *user = luaL_optstring(L, 2, "");
  struct group entry;
  struct group *found = NULL;
  getgrgid_r(number, &entry, lua_newuserdata(L, ENTRY_SIZE), ENTRY_SIZE, &found);
  if (!found)
    return 0;
  char **member = found->gr_mem;
  while (*member && strcmp(*member, user) != 0)
    member++;
  lua_pushstring(L, found->gr_name);
  lua_pushboolean(L, *member != NULL);
  return 2;
}

int open_accounts(lua_State *L) {
  static const luaL_Reg functions[] = {{"userName", user_name}, {"group", group}, {NULL, NULL}};
  luaL_newlib(L, functions);
  return 1;
}
