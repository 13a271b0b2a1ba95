#include "modules/tuning/mount_tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {
namespace {

std::string escape_mount_field(std::string_view field) {
  std::string escaped;
  for (const char letter : field) {
    const bool starts_comment = letter == '#' && escaped.empty();
    if (starts_comment || std::string_view(" \t\r\n\\&").find(letter) != std::string_view::npos) {
      escaped += fmt::format("\\{:03o}", static_cast<int>(letter));
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string unescape_mount_field(const std::string& field) {
  std::string plain;
  for (std::size_t at = 0; at < field.size(); ++at) {
    const std::string digits = field[at] == '\\' ? field.substr(at + 1, 3) : "";
    if (digits.size() == 3 && digits.find_first_not_of("01234567") == digits.npos) {
      plain += static_cast<char>(std::stoi(digits, nullptr, 8));
      at += digits.size();
    } else {
      plain += field[at];
    }
  }
  return plain;
}

bool is_same_fstab_entry(const FstabEntry& found, const FstabEntry& given) {
  if (found.point != given.point) return false;
  const bool is_swap = found.point == "none" || found.point == "swap";
  return !is_swap || given.source.empty() || found.source == given.source;
}

}  // namespace

std::string FstabEntry::line() const {
  std::vector<std::string> fields{source, point, type, options, dump, pass};
  std::ranges::transform(fields, fields.begin(), escape_mount_field);
  return join(fields, " ");
}

std::optional<FstabEntry> parse_fstab_line(std::string_view line) {
  std::vector<std::string> fields = words_of(line);
  const auto starts_comment = [](const std::string& field) { return field.starts_with('#'); };
  fields.erase(std::ranges::find_if(fields, starts_comment), fields.end());
  if (fields.size() == 3) fields.emplace_back("defaults");
  if (fields.size() < 4 || fields.size() > 6) return std::nullopt;
  fields.resize(6);
  std::ranges::transform(fields, fields.begin(), unescape_mount_field);
  return FstabEntry{fields[0], fields[1], fields[2], fields[3], fields[4], fields[5]};
}

std::string with_fstab_entry(std::string_view text, const FstabEntry& wanted) {
  std::vector<std::string> lines = whole_lines(text);
  bool is_listed = false;
  for (std::string& line : lines) {
    const std::optional<FstabEntry> entry = parse_fstab_line(line);
    if (!entry || !is_same_fstab_entry(*entry, wanted)) continue;
    is_listed = true;
    if (*entry != wanted) line = wanted.line() + '\n';
  }
  if (!is_listed) {
    if (!lines.empty() && !lines.back().ends_with('\n')) lines.back() += '\n';
    lines.push_back(wanted.line() + '\n');
  }
  return join(lines, "");
}

std::string without_fstab_entry(std::string_view text, const FstabEntry& unwanted) {
  std::vector<std::string> lines = whole_lines(text);
  std::erase_if(lines, [&](const std::string& line) {
    const std::optional<FstabEntry> entry = parse_fstab_line(line);
    return entry && is_same_fstab_entry(*entry, unwanted);
  });
  return join(lines, "");
}

std::optional<std::string> source_mounted_at(std::string_view mountinfo, const std::string& point) {
  // ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS
  std::optional<std::string> source;
  for (const std::string& line : split(mountinfo, '\n')) {
    const std::vector<std::string> fields = split(line, ' ');
    if (fields.size() >= 10 && unescape_mount_field(fields[4]) == point) {
      source = unescape_mount_field(fields[fields.size() - 2]);
    }
  }
  return source;
}

}  // namespace drover::modules
