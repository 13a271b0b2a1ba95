#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "api/source.hpp"
#include "async/broadcaster.hpp"
#include "wire/client_facade.hpp"

namespace drover::controller {

/// History that clients follow with `Next`. A slow one loses items, counted, and delays nobody.
template <typename Item>
class Stream {
 public:
  using Filter = std::function<bool(const Item&)>;

  void send(Item item) {
    broadcaster_.try_send(std::move(item));
    std::erase_if(followers_, [](const auto& follower) { return follower.expired(); });
    for (const auto& follower : followers_) follower.lock()->wake();
  }

  /// Gives a `Batch` of what was sent since the last one.
  std::shared_ptr<api::Source> follow(Filter wanted = [](const Item&) { return true; }) {
    auto follower = std::make_shared<Follower>(broadcaster_.join(), std::move(wanted));
    followers_.push_back(follower);
    return follower;
  }

 private:
  using Reader = async::Broadcaster<Item>::Reader;

  class Follower final : public api::Source {
   public:
    Follower(Reader reader, Filter wanted)
        : reader_(std::move(reader)), wanted_(std::move(wanted)) {}

    bool has_event() const override { return reader_.ready(); }

    Json take_json() override {
      wire::client::Batch<Item> batch{.dropped = reader_.take_dropped()};
      while (std::optional<Item> item = reader_.try_next()) {
        if (wanted_(*item)) batch.items.push_back(std::move(*item));
      }
      return to_json(batch);
    }

   private:
    Reader reader_;
    Filter wanted_;
  };

  static constexpr std::size_t most_unread = 4096;

  async::Broadcaster<Item> broadcaster_{most_unread, async::WhenFull::drop};
  std::vector<std::weak_ptr<api::Source>> followers_;
};

}  // namespace drover::controller
