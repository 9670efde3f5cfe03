# `cpack` makes a .deb. The preset "debian" puts its files where Debian wants them.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clua contributors")
set(CPACK_PACKAGE_DESCRIPTION
    "Reports all that clinfo does, and picks, checks, records and compares devices.
Includes the Lua module and the C library.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# The loader is opened on first use, so dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, lua${CLUA_LUA_VERSION}, liblua${CLUA_LUA_VERSION}-dev, libjson-c-dev")
include(CPack)
