#include "modules/rpm/repo_file.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "modules/system/lines.hpp"

namespace drover::modules {

RepoFile::RepoFile(std::string_view text) : pieces_(1) {
  std::string
      between;  // Comments and blank lines, which belong to a repository only if it goes on.
  std::string key;
  for (const std::string& line : whole_lines(without_bom(text))) {
    const std::string bare = trim(line);
    if (bare.empty() || bare.starts_with('#') || bare.starts_with(';')) {
      between += line;
      continue;
    }
    if (!key.empty() && line.find_first_of(" \t") == 0) {
      std::string& value = pieces_.back().settings[key];
      value += (value.empty() ? "" : "\n") + bare;
    } else if (bare.starts_with('[') && bare.find(']') != bare.npos) {
      pieces_.push_back({.text = std::exchange(between, "")});
      pieces_.push_back({.name = bare.substr(1, bare.find(']') - 1)});
      key.clear();
    } else {
      const std::size_t sign = bare.find('=');
      key = trim(bare.substr(0, sign));
      pieces_.back().settings[key] = sign == bare.npos ? "" : trim(bare.substr(sign + 1));
    }
    pieces_.back().text += std::exchange(between, "") + line;
  }
  pieces_.push_back({.text = between});
}

std::map<std::string, RepoSettings> RepoFile::repositories() const {
  std::map<std::string, RepoSettings> all;
  for (const Piece& piece : pieces_) {
    if (piece.name.empty()) continue;
    RepoSettings& settings = all[piece.name];
    for (const auto& [key, value] : piece.settings) settings[key] = value;
  }
  return all;
}

std::string RepoFile::text() const {
  std::string whole;
  for (const Piece& piece : pieces_) whole += piece.text;
  return whole;
}

void RepoFile::remove(const std::string& name) {
  for (std::size_t at = 0; at + 1 < pieces_.size(); ++at) {
    if (pieces_[at].name != name) continue;
    pieces_[at] = {};
    std::string& following = pieces_[at + 1].text;
    following.erase(0, following.find_first_not_of("\r\n"));
  }
}

void RepoFile::set(const std::string& name, const RepoSettings& settings) {
  remove(name);
  const std::string earlier = text();
  if (!earlier.empty() && !earlier.ends_with('\n')) pieces_.back().text += '\n';
  std::string written = "[" + name + "]\n";
  for (const auto& [key, value] : settings) {
    written += key + " = " + join(split(value, '\n'), "\n\t") + '\n';
  }
  pieces_.push_back({.name = name, .text = written, .settings = settings});
  pieces_.push_back({.text = "\n"});
}

}  // namespace drover::modules
