# Compiles the Lua library and the bundled scripts into C tables.

add_executable(clua_embed ${CMAKE_CURRENT_LIST_DIR}/embed.c)
target_link_libraries(clua_embed PRIVATE PkgConfig::${lua})

# Each FILE under ROOT is named by its path without ".lua". Further arguments are NAME LABEL FILE triples.
function(clua_embed table root files)
  set(arguments ${ARGN})
  foreach(file IN LISTS files)
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/${root} ${file})
    set(label ${root}/${name})
    string(REGEX REPLACE "(/init)?\\.lua$" "" name ${name})
    string(REPLACE "/" "." name ${name})
    list(APPEND arguments ${name} ${label} ${file})
  endforeach()
  add_custom_command(
    OUTPUT ${PROJECT_BINARY_DIR}/${table}.c
    COMMAND clua_embed ${PROJECT_BINARY_DIR}/${table}.c ${table} ${arguments}
    DEPENDS clua_embed ${files}
    VERBATIM)
endfunction()

find_file(CLUA_ARGPARSE argparse.lua PATH_SUFFIXES share/lua/5.4 share/lua/5.3 share/lua/5.1 REQUIRED)
file(GLOB_RECURSE library CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lua/clua/*.lua)
file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scripts/*.lua)
clua_embed(embedded_modules lua "${library}" clua.argparse argparse.lua ${CLUA_ARGPARSE})
clua_embed(embedded_scripts scripts "${scripts}")
set(CLUA_EMBEDDED ${PROJECT_BINARY_DIR}/embedded_modules.c ${PROJECT_BINARY_DIR}/embedded_scripts.c)
