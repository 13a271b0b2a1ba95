#pragma once

namespace drover::modules {

// This folder holds what needs TLS, zlib or libarchive. `drover-helper` calls none of it, so none
// of it is linked there.

/// Lets this process's modules download, and read archives.
void use_agent_parts();

}  // namespace drover::modules
