# What the agent links must exist as a static archive, except in a sanitized build.
if(NOT DROVER_SANITIZE)
  set(DROVER_STATIC ON)
  set(OPENSSL_USE_STATIC_LIBS ON)
endif()

find_package(Boost 1.81 CONFIG REQUIRED)
find_package(fmt REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ARCHIVE REQUIRED libarchive)
pkg_check_modules(CRYPT REQUIRED libcrypt)
pkg_check_modules(PCRE REQUIRED libpcre2-8)
pkg_check_modules(YAML REQUIRED yaml-0.1)
pkg_check_modules(ZLIB REQUIRED zlib)

# A cross build makes only the agent and the helper.
if(NOT CMAKE_CROSSCOMPILING)
  pkg_check_modules(SQLITE REQUIRED sqlite3)
  pkg_check_modules(CURL REQUIRED libcurl>=7.85)
  pkg_check_modules(PUGIXML REQUIRED pugixml)
endif()

# Templates spend a quarter of their time in glibc's allocator. The sanitizers have their own.
if(DROVER_STATIC AND NOT CMAKE_CROSSCOMPILING)
  find_library(ALLOCATOR mimalloc REQUIRED)
endif()

add_library(drover_libraries INTERFACE)
target_include_directories(drover_libraries INTERFACE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(drover_libraries INTERFACE Boost::headers Threads::Threads)
target_compile_definitions(drover_libraries INTERFACE BOOST_ASIO_SEPARATE_COMPILATION)

if(DROVER_STATIC)
  # Debian has no libfmt.a.
  target_link_libraries(drover_libraries INTERFACE fmt::fmt-header-only)
  # drover takes the archives too: loading the shared libraries would be a third of a short run.
  set(ARCHIVE_LIBRARIES ${ARCHIVE_STATIC_LIBRARIES})
  list(REMOVE_ITEM ARCHIVE_LIBRARIES xml2) # It serves a format that drover does not read.
  foreach(library IN ITEMS ARCHIVE CRYPT PCRE PUGIXML SQLITE YAML ZLIB)
    list(TRANSFORM ${library}_LIBRARIES REPLACE "^(.+)$" "-l:lib\\1.a")
  endforeach()
else()
  target_link_libraries(drover_libraries INTERFACE fmt::fmt)
endif()
