#include "async/libcurl.hpp"

#include <dlfcn.h>

#include "base/error.hpp"

namespace drover::async {
namespace {

Error lack_of_libcurl() {
  return {ErrorKind::not_supported,
          "HTTP needs libcurl 7.85 or newer, from the package libcurl4 on Debian and Ubuntu: {}",
          dlerror()};
}

void* open_libcurl() {
  void* library = dlopen("libcurl.so.4", RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) throw lack_of_libcurl();
  return library;
}

}  // namespace

Libcurl::Libcurl() : library_(open_libcurl()) {}

void* Libcurl::address_of(const char* name) const {
  void* address = dlsym(library_, name);
  if (address == nullptr) throw lack_of_libcurl();
  return address;
}

const Libcurl& libcurl() {
  static const Libcurl loaded;
  return loaded;
}

}  // namespace drover::async
