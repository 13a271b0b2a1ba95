#pragma once

// The providers by name.

#include "provider/provider.hpp"
#include "provider/site.hpp"

namespace drover::provider {

constexpr const char* default_provider = "local";

/// Throws `invalid`, with the valid names, for an unknown provider.
bool needs_root(const std::string& name);

/// Whether its machines themselves are in the home, and not just the way to them.
bool is_hosted(const std::string& name);

/// As they are to be kept. Throws `invalid` for a key that the provider does not have.
Options checked_options(const std::string& name, Options options);

/// Throws `not_supported`, saying why, unless a controller that listens there can be one of
/// several.
void check_shareable(const std::string& name, const Options& options, const std::string& listen);

/// Those of the options that are the same for all controllers, which paths need not be.
Options common_options(const std::string& name, Options options);

/// Throws, saying why, if the provider cannot work on this host or with the site's options. Call it
/// with the rights that `needs_root` asks for.
Task<void> check_usable(std::string name, Site site);

/// Touches nothing until it is used.
std::unique_ptr<Provider> open(const std::string& name, const Site& site,
                               const std::string& model_uuid);

/// After a restore into a shared store, gives that what the backup had for the home.
Task<void> share_home(Site site);

/// Destroys every model's machines, also those of models that the store does not know.
Task<void> destroy_all(std::string name, Site site);

}  // namespace drover::provider
