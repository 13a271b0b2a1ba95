#pragma once

#include <optional>
#include <string>

namespace drover::modules {

/// A file's checksum in what `sha256sum` and its kin print, with or without `--tag`. A list that
/// is one checksum alone holds for any file.
std::optional<std::string> checksum_in_list(std::string_view list, const std::string& file);

}  // namespace drover::modules
