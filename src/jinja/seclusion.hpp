#pragma once

#include "jinja/restraint.hpp"

namespace drover::jinja {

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
