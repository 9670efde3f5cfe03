file(GLOB driver CONFIGURE_DEPENDS driver/*.c)
add_library(scripted MODULE ${driver})
target_include_directories(scripted SYSTEM PRIVATE ${CLUA_OPENCL_HEADERS})
target_link_libraries(scripted PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
