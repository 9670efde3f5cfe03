# The shared library, which is also the Lua module, and the static library. Both take Lua from their host.

set(CLUA_LIBRARY_NAME clua)
if(NOT CLUA_LUA_VERSION STREQUAL 5.4)
  set(CLUA_LIBRARY_NAME clua-lua${CLUA_LUA_VERSION})
endif()

# It is never unloaded, as drivers keep threads running.
add_library(clua_shared SHARED)
target_link_libraries(clua_shared PRIVATE clua_objects ${CLUA_JSON_LINK_LIBRARIES})
target_link_options(clua_shared PRIVATE LINKER:-z,nodelete)
set_target_properties(clua_shared PROPERTIES EXPORT_NAME clua VERSION ${PROJECT_VERSION}
                                             SOVERSION ${PROJECT_VERSION_MAJOR})

# A link, so that a process that has both holds one copy, and each knows the other's objects.
add_custom_command(
  TARGET clua_shared POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink $<TARGET_SONAME_FILE_NAME:clua_shared> clua.so
  WORKING_DIRECTORY $<TARGET_FILE_DIR:clua_shared>
  VERBATIM)

# An archive has no notion of hidden symbols, so the objects are joined and their private names made local.
add_custom_command(
  OUTPUT clua.o
  COMMAND ${CMAKE_LINKER} -r -o clua.o $<TARGET_OBJECTS:clua_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden clua.o
  DEPENDS clua_objects $<TARGET_OBJECTS:clua_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(clua_static STATIC clua.o)
target_link_libraries(clua_static INTERFACE ${CLUA_JSON_LDFLAGS} -pthread ${CMAKE_DL_LIBS})
set_target_properties(clua_static PROPERTIES EXPORT_NAME static LINKER_LANGUAGE C)

# Hosts see this header and none of the private ones.
configure_file(src/clua.h include/clua.h COPYONLY)
foreach(library clua_shared clua_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ${CLUA_LIBRARY_NAME})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
endforeach()
add_library(clua::clua ALIAS clua_shared)
add_library(clua::static ALIAS clua_static)
