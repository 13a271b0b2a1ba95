#pragma once

#include <string_view>

namespace drover::jinja {

/// While one lives, no engine of this thread runs a lookup that could change something or reach
/// another machine: `pipe`, `lines`, `password`, `url`, or any that is written in Python.
class Restraint {
 public:
  Restraint();
  Restraint(const Restraint&) = delete;
  Restraint& operator=(const Restraint&) = delete;
  ~Restraint();

  /// Throws `refused` if this lookup may not run now. `errors='ignore'` does not hide that.
  static void permit_lookup(std::string_view name, bool is_built_in);
};

/// A `Restraint` for templates that are meant for another machine: no lookup reads this one either.
/// Only those that rearrange their terms run, as `with_items` does.
class Seclusion {
 public:
  Seclusion();
  Seclusion(const Seclusion&) = delete;
  Seclusion& operator=(const Seclusion&) = delete;
  ~Seclusion();

 private:
  Restraint restraint_;
};

}  // namespace drover::jinja
