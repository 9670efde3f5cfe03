// Keeps standard output for the script. Descriptor 1 is pointed at standard error, for drivers that print.
#ifndef CLUA_HOST_REPORT_H
#define CLUA_HOST_REPORT_H

#include "lua/bindings.h"

// Gives `print`, `io` and `os.execute` the real standard output.
void reserve_standard_output(lua_State *L);

// For a script that writes only when it has all its answers.
void buffer_standard_output(void);

// Gives false, with errno set, when something that was written did not arrive.
bool flush_standard_output(void);

#endif
