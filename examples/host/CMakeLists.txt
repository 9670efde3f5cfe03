cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES C)

find_package(clua REQUIRED)
find_package(Lua 5.4 EXACT REQUIRED)
find_package(OpenCL REQUIRED)

add_executable(host host.c)
target_include_directories(host PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(host PRIVATE clua::clua ${LUA_LIBRARIES} OpenCL::OpenCL)
