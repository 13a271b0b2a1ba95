#pragma once

#include <deque>

#include "async/signal.hpp"
#include "modules/serve/frames.hpp"
#include "play/connection/reach.hpp"
#include "remote/conversation.hpp"

namespace drover::play {

/// One login to a host that is only a script: it says what the test wants, and runs nothing.
class StandIn final : public remote::Conversation {
 public:
  struct Script {
    std::string greeting = "ready /helper";  ///< What follows the mark.
    std::function<void(StandIn&, const data::Value& request)> on_request = {};
    std::function<void(StandIn&)> on_raw_command = {};
  };

  /// Each login follows `script`, which must outlast the door.
  static AgentDoor door_to(const Script& script);

  StandIn(const Script& script, const std::string& shell_text, bool is_helper);

  const std::string& mark() const { return mark_; }
  void say(std::string bytes, Piece::Kind stream = Piece::Kind::output);
  void say_for_ever(std::string bytes, Piece::Kind stream = Piece::Kind::output);

  /// A frame that answers the request.
  static std::string answer(const data::Value& request, const char* field, data::Value content);
  void give_result(const data::Value& request, data::Dict result);

  void write(std::string_view bytes) override;
  void end_input() override;
  Task<Piece> next() override;

 private:
  const Script& script_;
  bool is_helper_;
  std::string mark_;
  modules::FrameReader requests_;
  std::deque<Piece> pieces_;
  std::optional<Piece> repeated_;
  async::Signal has_more_;
};

}  // namespace drover::play
