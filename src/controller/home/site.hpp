#pragma once

#include "controller/home/home.hpp"
#include "provider/site.hpp"

namespace drover::controller {

/// Beside this program's `bin/`.
fs::path libexec_folder();

/// `shared` is the provider's part of a shared store, if there is one.
provider::Site site_of(const Home& home, async::Clock& clock, store::Store* shared = nullptr);

}  // namespace drover::controller
