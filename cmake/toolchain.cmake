# g++ 12 silently miscompiles coroutines: it destroys temporaries in `co_await f(Aggregate{...})`
# twice, and evaluates the right side of `no && co_await f()`.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "drover needs Clang 19 or newer. `./dev build` installs it.")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_FLAGS_DEBUG "-gline-tables-only")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -ffunction-sections -fdata-sections")

add_compile_options(-Wall -Wextra -Wshadow -Werror -Wno-missing-designated-field-initializers)
add_compile_definitions(_GLIBCXX_ASSERTIONS DROVER_VERSION="${PROJECT_VERSION}")
add_link_options(-fuse-ld=lld -Wl,--gc-sections $<$<CONFIG:Release>:-Wl,--icf=safe>)

# As on x86_64: `char` is signed, and a * b + c is rounded twice, as Python does.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()

if(DROVER_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
  # This check opens a pipe, and so reports a false fault when a test uses up the descriptors.
  add_compile_options(-fno-sanitize=vptr)
  # Asio's own pool of coroutine frames would hide a use after free from ASan.
  add_compile_definitions(BOOST_ASIO_DISABLE_AWAITABLE_FRAME_RECYCLING)
endif()

# Paths are given from the checkout's top, so that checkouts share what ccache holds.
add_compile_options("-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
endif()
