#pragma once

#include <sys/stat.h>

namespace drover::modules {

/// This process's umask, and so that of the programs it starts, while this lives.
class ScopedUmask {
 public:
  explicit ScopedUmask(mode_t mask) : before_(umask(mask)) {}
  ScopedUmask(const ScopedUmask&) = delete;
  ScopedUmask& operator=(const ScopedUmask&) = delete;
  ~ScopedUmask() { umask(before_); }

 private:
  mode_t before_;
};

}  // namespace drover::modules
