cmake_minimum_required(VERSION 3.18)

file(STRINGS src/clua.h version REGEX "define CLUA_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(clua VERSION ${version} DESCRIPTION "Lua scripting host for OpenCL queries" LANGUAGES C)

set(CLUA_LUA_VERSION 5.4 CACHE STRING "The Lua to build for: 5.4 or 5.3")
if(NOT CMAKE_BUILD_TYPE AND CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -fno-plt)
add_compile_definitions(_GNU_SOURCE)

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET lua${CLUA_LUA_VERSION} lua-${CLUA_LUA_VERSION} lua)
pkg_check_modules(JSON REQUIRED IMPORTED_TARGET json-c>=0.15)
pkg_check_modules(EDIT REQUIRED IMPORTED_TARGET libedit)
find_path(CLUA_OPENCL_HEADERS CL/cl.h REQUIRED)

include(cmake/Embed.cmake)
include(cmake/CheckHeaders.cmake)

file(GLOB sources CONFIGURE_DEPENDS src/opencl/*.c src/lua/*.c src/host/*.c)
add_library(clua_objects OBJECT ${sources} src/system/linux.c ${CLUA_EMBEDDED} ${CLUA_HEADER_CHECK})
target_include_directories(clua_objects PUBLIC src)
target_include_directories(clua_objects SYSTEM PUBLIC ${LUA_INCLUDE_DIRS} ${CLUA_OPENCL_HEADERS})
target_link_libraries(clua_objects PUBLIC PkgConfig::JSON Threads::Threads ${CMAKE_DL_LIBS})

# The module takes Lua from its host, and is never unloaded: drivers keep threads running.
add_library(clua_module MODULE)
target_link_libraries(clua_module PRIVATE clua_objects)
target_link_options(clua_module PRIVATE LINKER:-z,nodelete)
set_target_properties(clua_module PROPERTIES PREFIX "" OUTPUT_NAME clua)

add_executable(clua_program src/program/main.c src/program/line_editor.c)
target_link_libraries(clua_program PRIVATE clua_objects PkgConfig::LUA PkgConfig::EDIT)
set_target_properties(clua_program PROPERTIES OUTPUT_NAME clua)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  add_subdirectory(spec)
endif()
