#pragma once

#include <string>
#include <string_view>

#include "base/files.hpp"
#include "charm/metadata.hpp"

namespace drover::charm {

constexpr std::size_t largest_archive = 256 * 1024 * 1024;

/// A charm as it travels: a zip file.
struct Archive {
  std::string bytes;
  std::string id;  ///< The SHA-256 of the bytes. The same folder always gives the same id.
  Metadata metadata;
  wire::OpenedVaults vaults;  ///< A role's, once they are opened. They are no part of the bytes.
};

/// Reads and checks a charm's folder or `.charm` file.
Archive load_archive(const fs::path& path);

/// Checks an archive that came from elsewhere, just as `load_archive` does.
Archive open_archive(std::string bytes);

/// Unpacks into a new folder, and writes nothing outside it.
void unpack(std::string_view bytes, const fs::path& folder);

/// A resource's bytes. Throws `limit` above `largest_archive`.
std::string read_resource(const fs::path& file);

}  // namespace drover::charm
