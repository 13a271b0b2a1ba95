#include "charm/contents.hpp"

#include <climits>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"

namespace drover::charm {
namespace {

/// As in Linux.
constexpr int most_links_followed = 40;

/// Without this, a few long links that all others go through would take hours to follow.
constexpr std::size_t most_steps = 256;

void check_parents(const Contents& contents, const std::string& path) {
  for (auto slash = path.find('/'); slash != path.npos; slash = path.find('/', slash + 1)) {
    const auto parent = contents.find(path.substr(0, slash));
    if (parent == contents.end() || parent->second.kind == Member::Kind::folder) continue;
    throw Error(ErrorKind::invalid, "the charm's '{}' is under '{}', which is a {}", path,
                parent->first, parent->second.kind == Member::Kind::link ? "link" : "file");
  }
}

void check_link(const Contents& contents, const std::string& path, const std::string& target) {
  if (target.empty() || target.size() > longest_path || target.find('\0') != target.npos) {
    throw Error(ErrorKind::invalid, "the charm's link '{}' has no usable target", path);
  }
  follow_links(contents, path);
}

}  // namespace

void check_size(std::size_t members, std::size_t bytes, std::size_t most_bytes) {
  if (members > most_members) {
    throw Error(ErrorKind::limit, "the charm has more than {} files", most_members);
  }
  if (bytes > most_bytes) {
    throw Error(ErrorKind::limit, "the charm is larger than {} MB", most_bytes >> 20);
  }
}

std::string member_path(const std::string& name) {
  const auto too_long = [&] {
    return Error(ErrorKind::limit,
                 "a path in the charm is longer than {} bytes, or a name in it than {}: {}...",
                 longest_path, NAME_MAX, valid_utf8(name.substr(0, 60)));
  };
  if (name.size() > longest_path) throw too_long();

  std::vector<std::string> parts;
  for (std::string& part : split(name, '/')) {
    if (part == ".." || name.starts_with('/')) {
      throw Error(ErrorKind::invalid, "the charm's '{}' would be written outside its folder", name);
    }
    if (part.size() > NAME_MAX) throw too_long();
    if (!part.empty() && part != ".") parts.push_back(std::move(part));
  }
  if (parts.size() > deepest_path) {
    throw Error(ErrorKind::limit, "a path in the charm is more than {} deep: {}...", deepest_path,
                valid_utf8(name.substr(0, 60)));
  }
  return join(parts, "/");
}

void check_confined(const Contents& contents) {
  for (const auto& [path, member] : contents) {
    check_parents(contents, path);
    if (member.kind == Member::Kind::link) check_link(contents, path, member.data);
  }
}

// Step by step, as the kernel does: where "a" is a link, "a/.." is not the folder that holds it.
std::string follow_links(const Contents& contents, const std::string& path) {
  std::vector<std::string> ahead;  // The next step is the last.
  std::size_t steps = 0;
  const auto go_through = [&](const std::string& way) {
    const std::vector<std::string> parts = split(way, '/');
    steps += parts.size();
    if (steps > most_steps) {
      throw Error(ErrorKind::limit, "the charm's link '{}' leads through more than {} names", path,
                  most_steps);
    }
    ahead.insert(ahead.end(), parts.rbegin(), parts.rend());
  };
  const auto leads_outside = [&] {
    return Error(ErrorKind::invalid, "the charm's link '{}' leads outside its folder", path);
  };

  go_through(path);
  std::string reached;
  const auto go_up = [&] {
    const std::size_t slash = reached.rfind('/');
    reached.erase(slash == reached.npos ? 0 : slash);
  };
  int links = 0;
  while (!ahead.empty()) {
    const std::string step = std::move(ahead.back());
    ahead.pop_back();
    if (step.empty() || step == ".") continue;
    if (step == "..") {
      if (reached.empty()) throw leads_outside();
      go_up();
      continue;
    }

    reached += reached.empty() ? step : "/" + step;
    const auto found = contents.find(reached);
    if (found == contents.end() || found->second.kind != Member::Kind::link) continue;
    if (found->second.data.starts_with('/')) throw leads_outside();
    if (++links > most_links_followed) {
      throw Error(ErrorKind::invalid, "the charm's link '{}' leads in a circle", path);
    }
    go_up();
    go_through(found->second.data);
  }
  return reached;
}

const Member* find_file(const Contents& contents, const std::string& path) {
  const auto found = contents.find(follow_links(contents, path));
  if (found == contents.end() || found->second.kind != Member::Kind::file) return nullptr;
  return &found->second;
}

}  // namespace drover::charm
