#include "store/etcd/etcd_store.hpp"

#include "async/semaphore.hpp"
#include "base/digest.hpp"
#include "store/etcd/gateway.hpp"
#include "store/etcd/url.hpp"
#include "store/limits.hpp"

namespace drover::store {
namespace {

// The gateway gives 64-bit numbers as text, and leaves out whatever is zero, false or empty.

std::int64_t etcd_number(const JsonObject& message, const char* field) {
  const Json* given = message.if_contains(field);
  return given != nullptr ? parse_integer(codec::expect_string(*given)).value() : 0;
}

std::string etcd_bytes(const JsonObject& message, const char* field) {
  const Json* given = message.if_contains(field);
  return given != nullptr ? from_base64(codec::expect_string(*given)) : "";
}

const JsonArray& etcd_list(const JsonObject& message, const char* field) {
  static const JsonArray none;
  const Json* given = message.if_contains(field);
  return given != nullptr ? codec::expect_array(*given) : none;
}

std::int64_t revision_in_header(const JsonObject& message) {
  return etcd_number(message.at("header").as_object(), "revision");
}

/// The first key after all that start with `prefix`, which starts with a slash.
std::string end_of_range(std::string prefix) {
  while (prefix.back() == '\xff') prefix.pop_back();
  ++prefix.back();
  return prefix;
}

JsonObject range_under(const std::string& prefix) {
  return {{"key", to_base64(prefix)}, {"range_end", to_base64(end_of_range(prefix))}};
}

JsonObject etcd_operation(const std::string& key, const std::optional<std::string>& value) {
  JsonObject operation{{"key", to_base64(key)}};
  if (value) operation["value"] = to_base64(*value);
  return {{value ? "request_put" : "request_delete_range", std::move(operation)}};
}

class EtcdStore final : public Store {
 public:
  EtcdStore(const Location& location, const EtcdUrl& url)
      : name_(location.url), root_(url.prefix), gateway_(location, url.endpoints) {}

  Task<void> open() {
    const std::string key = root_ + "format";
    const JsonObject request{{"key", to_base64(key)}};
    JsonObject found = co_await gateway_.read("kv/range", request);
    if (!found.contains("kvs")) {
      co_await create_if_blank(key);
      found = co_await gateway_.read("kv/range", request);
    }
    const JsonObject format = found.contains("kvs") ? found["kvs"].at(0).as_object() : JsonObject();
    check_format(parse_integer(etcd_bytes(format, "value")));
    origin_ = etcd_number(format, "create_revision");
    oldest_to_keep_ = revision_in_header(found);
  }

  Task<std::optional<Entry>> get(std::string key) override {
    const async::Semaphore::Permit turn = co_await readers_.acquire();
    const JsonObject found = co_await gateway_.read("kv/range", {{"key", to_base64(keys_ + key)}});
    if (!found.contains("kvs")) co_return std::nullopt;
    co_return entry_in(found.at("kvs").at(0));
  }

  Task<Listing> list(std::string prefix, Detail detail) override {
    for (;;) {
      auto listing = co_await async::attempt(list_in_pages(prefix, detail));
      // Otherwise its revision was compacted between two pages.
      if (!listing.failed_with(ErrorKind::not_found)) co_return std::move(listing.value());
    }
  }

  Task<std::optional<Revision>> commit(Transaction transaction) override {
    check_limits(transaction);
    co_await compact_if_due();
    JsonArray comparisons;
    for (const auto& [key, revision] : transaction.conditions) {
      comparisons.push_back(
          JsonObject{{"key", to_base64(keys_ + key)},
                     {"target", "MOD"},
                     {"mod_revision", std::to_string(revision == 0 ? 0 : origin_ + revision)}});
    }
    JsonArray operations;
    for (const Write& write : transaction.writes) {
      operations.push_back(etcd_operation(keys_ + write.key, write.value));
      written_ += size_in_history(write);
    }
    const JsonObject answer = co_await gateway_.write(
        "kv/txn", {{"compare", std::move(comparisons)}, {"success", std::move(operations)}});
    newest_ = std::max(newest_, revision_in_header(answer));
    if (!answer.contains("succeeded")) co_return std::nullopt;
    co_return revision_in_header(answer) - origin_;
  }

  Task<Feed> changes(std::string prefix, Revision after) override {
    // One revision early: etcd 3.4 lets a watch start at the very revision that was compacted, and
    // then leaves out its deletions.
    const std::int64_t start = origin_ + after;
    JsonObject request = range_under(keys_ + prefix);
    request["start_revision"] = std::to_string(start);
    const auto is_news = [start](const JsonObject& message) {
      const JsonArray& events = etcd_list(message, "events");
      return message.contains("canceled") ||
             (!events.empty() &&
              etcd_number(events.back().at("kv").as_object(), "mod_revision") > start);
    };
    auto message = co_await async::attempt(gateway_.watch(std::move(request), is_news));
    // More than one answer can hold is as good as lost.
    if (message.failed_with(ErrorKind::limit)) co_return Feed{.compacted = true};
    co_return feed_in(message.value(), after);
  }

 private:
  Task<void> create_if_blank(std::string format_key) {
    JsonObject nothing_there = range_under(root_);
    nothing_there["target"] = "MOD";
    nothing_there["mod_revision"] = "0";
    const JsonObject creation = etcd_operation(format_key, std::to_string(etcd_format));
    co_await gateway_.write(
        "kv/txn", {{"compare", JsonArray(1, nothing_there)}, {"success", JsonArray(1, creation)}});
  }

  void check_format(std::optional<long long> format) const {
    if (!format) {
      throw Error(ErrorKind::invalid, "{} is not a drover store", name_)
          .with_hint("choose a prefix under which etcd has no keys");
    }
    if (*format <= etcd_format) return;
    throw Error(ErrorKind::not_supported, "the store {} has format {}, and this drover reads {}",
                name_, *format, etcd_format)
        .with_hint("use the newer drover that wrote it");
  }

  Entry entry_in(const Json& stored) const {
    const JsonObject& fields = stored.as_object();
    return {.key = etcd_bytes(fields, "key").substr(keys_.size()),
            .value = etcd_bytes(fields, "value"),
            .revision = etcd_number(fields, "mod_revision") - origin_};
  }

  Feed feed_in(const JsonObject& message, Revision after) const {
    if (message.contains("compact_revision")) return {.compacted = true};
    if (message.contains("canceled")) {
      throw Error(ErrorKind::disconnected, "etcd ended a watch: {}", dump_json(message));
    }
    Feed feed;
    for (const Json& event : etcd_list(message, "events")) {
      Entry entry = entry_in(event.at("kv"));
      if (entry.revision <= after) continue;
      Write write{.key = std::move(entry.key)};
      if (!event.as_object().contains("type")) write.value = std::move(entry.value);
      feed.changes.push_back({.revision = entry.revision, .write = std::move(write)});
    }
    return feed;
  }

  /// etcd limits a page by its number of keys and not by its size, so pages grow only for as long
  /// as they are light.
  Task<Listing> list_in_pages(std::string prefix, Detail detail) {
    constexpr std::size_t safe_page = 16;
    constexpr std::size_t longest_page = 1024;
    constexpr std::size_t light_page_bytes = 512 * 1024;

    JsonObject request = range_under(keys_ + prefix);
    request["keys_only"] = detail == Detail::keys_only;
    Listing listing;
    for (std::size_t length = detail == Detail::keys_only ? longest_page : safe_page;;) {
      request["limit"] = length;
      auto answer = co_await async::attempt(gateway_.read("kv/range", request));
      if (answer.failed_with(ErrorKind::limit) && length > safe_page) {
        length = safe_page;
        continue;
      }
      const JsonObject& page = answer.value();
      if (request.emplace("revision", std::to_string(revision_in_header(page))).second) {
        listing.revision = revision_in_header(page) - origin_;
      }
      std::size_t bytes = 0;
      for (const Json& stored : etcd_list(page, "kvs")) {
        bytes += listing.entries.emplace_back(entry_in(stored)).value.size();
      }
      if (!page.contains("more")) co_return listing;
      request["key"] = to_base64(keys_ + listing.entries.back().key + '\0');
      length = bytes < light_page_bytes ? std::min(4 * length, longest_page) : safe_page;
    }
  }

  /// Before a commit and not after it, so that trouble here leaves no doubt about the commit.
  Task<void> compact_if_due() {
    if (written_ < history_bytes / 2) co_return;
    written_ = 0;
    const std::int64_t revision = std::exchange(oldest_to_keep_, newest_);
    // Somebody else may have compacted further, and the next time makes up for any failure.
    co_await async::attempt(
        gateway_.write("kv/compaction", {{"revision", std::to_string(revision)}}));
  }

  /// Each request takes a thread and a connection, and every agent may ask for a charm at once.
  static constexpr std::size_t most_readers = 8;

  std::string name_;
  std::string root_;
  std::string keys_ = root_ + "keys/";
  EtcdGateway gateway_;
  async::Semaphore readers_{most_readers};

  // These three are etcd's own revisions.
  std::int64_t origin_ = 0;
  std::int64_t newest_ = 0;
  std::int64_t oldest_to_keep_ = 0;  ///< At the next compaction.

  std::int64_t written_ = 0;  ///< Since the last compaction.
};

}  // namespace

Task<std::unique_ptr<Store>> open_etcd(Location location) {
  auto store = std::make_unique<EtcdStore>(location, read_etcd_url(location));
  co_await store->open();
  co_return store;
}

}  // namespace drover::store
