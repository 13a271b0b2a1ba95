#include "provider/shared_folder.hpp"

#include <ranges>

#include <algorithm>

#include "base/text.hpp"

namespace drover::provider {
namespace {

constexpr const char* shared_folders_prefix = "machines/";

}  // namespace

SharedFolder::SharedFolder(const Site& site, const std::string& model_uuid)
    : store_(site.shared),
      path_(site.machines_folder / model_uuid),
      prefix_(shared_folders_prefix + model_uuid + "/") {}

Task<void> SharedFolder::catch_up() {
  if (store_ == nullptr) co_return;
  const store::Listing listing = co_await store_->list(prefix_, store::Detail::with_values);
  stored_.clear();
  if (listing.entries.empty()) co_return co_await publish();

  // What is here may be from an earlier time at which this controller had the model.
  for (const auto& [key, content] : on_disk()) stored_[key] = {.key = key, .value = content};
  take_news(listing);
}

Task<void> SharedFolder::publish() {
  if (store_ == nullptr) co_return;
  const async::Semaphore::Permit turn = co_await one_at_a_time_.acquire();
  for (auto writes = unpublished(); !writes.empty(); writes = unpublished()) {
    writes.resize(std::min(writes.size(), store::most_operations));
    store::Transaction transaction{.writes = writes};
    for (const auto& [key, content] : writes) {
      transaction.conditions.push_back({key, stored_.contains(key) ? stored_.at(key).revision : 0});
    }
    const std::optional<store::Revision> revision = co_await store_->commit(std::move(transaction));
    if (!revision) {
      take_news(co_await store_->list(prefix_, store::Detail::with_values));
      throw Error(ErrorKind::failed, "the store had a newer copy of {}", path_.string());
    }
    for (const auto& [key, content] : writes) {
      stored_.erase(key);
      if (content) stored_[key] = {.key = key, .value = *content, .revision = *revision};
    }
  }
}

SharedFolder::Contents SharedFolder::on_disk() const {
  if (!fs::exists(path_)) return {};
  Contents contents{{prefix_, ""}};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(path_)) {
    const std::string key = prefix_ + entry.path().lexically_relative(path_).string();
    if (entry.is_directory()) contents[key + "/"] = "";
    if (entry.is_regular_file()) contents[key] = read_file(entry.path());
  }
  return contents;
}

fs::path SharedFolder::path_of(const std::string& key) const {
  return path_ / key.substr(prefix_.size());
}

/// A folder is made before its files, and deleted after them.
std::vector<store::Write> SharedFolder::unpublished() const {
  const Contents present = on_disk();
  std::vector<store::Write> writes;
  for (const auto& [key, content] : present) {
    if (!stored_.contains(key) || stored_.at(key).value != content) {
      writes.push_back({key, content});
    }
  }
  for (const auto& [key, content] : std::views::reverse(stored_)) {
    if (!present.contains(key)) writes.push_back({.key = key});
  }
  return writes;
}

void SharedFolder::take_news(const store::Listing& listing) {
  std::map<std::string, store::Entry> before = std::exchange(stored_, {});
  for (const store::Entry& entry : listing.entries) {
    stored_[entry.key] = entry;
    const auto known = before.extract(entry.key);
    if (known && known.mapped().value == entry.value) continue;
    const fs::path path = path_of(entry.key);
    make_private_folder(path.parent_path());
    if (path.has_filename()) replace_file(path, entry.value);
  }
  for (const std::string& key : keys_of(before)) remove_tree(path_of(key));
}

Task<std::vector<store::Entry>> shared_folders(store::Store& shared) {
  co_return (co_await shared.list(shared_folders_prefix, store::Detail::with_values)).entries;
}

}  // namespace drover::provider
