#pragma once

#include <optional>
#include <string>
#include <vector>

namespace drover::modules {

/// A line of fstab, without its escapes.
struct FstabEntry {
  std::string source;
  std::string point;
  std::string type;
  std::string options = "defaults";
  std::string dump = "0";
  std::string pass = "0";

  bool operator==(const FstabEntry&) const = default;
  std::string line() const;
};

/// None for a comment, and for a line with too few or too many fields. A `dump` or `pass` that the
/// line leaves out is empty.
std::optional<FstabEntry> parse_fstab_line(std::string_view line);

// An entry is known by its mount point. Swap has none, and is known by its source. All other lines
// stay as they are, and so does the whole text if it is right already.

std::string with_fstab_entry(std::string_view text, const FstabEntry& wanted);
std::string without_fstab_entry(std::string_view text, const FstabEntry& unwanted);

/// The source of the uppermost mount at this real path, by the text of /proc/self/mountinfo.
std::optional<std::string> source_mounted_at(std::string_view mountinfo, const std::string& point);

}  // namespace drover::modules
