#pragma once

#include "modules/accounts/catalog.hpp"

namespace drover::modules {

/// Counts as a change, and unless in check mode runs one of the host's tools, such as `useradd`.
/// Throws what the tool said if it fails.
void change_accounts(Context& context, std::vector<std::string> argv, std::string_view input = {});

/// A name goes into a command line and into colon-separated files.
const std::string& account_name(const Context& context);

}  // namespace drover::modules
