#pragma once

#include <sys/utsname.h>

namespace drover {

/// What `uname` says now: the host's name can change while a program runs.
inline utsname kernel_names() {
  utsname names{};
  uname(&names);  // It fails only for a bad address.
  return names;
}

}  // namespace drover
