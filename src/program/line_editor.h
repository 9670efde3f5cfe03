// libedit, for the prompt.
#ifndef CLUA_PROGRAM_LINE_EDITOR_H
#define CLUA_PROGRAM_LINE_EDITOR_H

#include "lua/bindings.h"

int open_line_editor(lua_State *L);

#endif
