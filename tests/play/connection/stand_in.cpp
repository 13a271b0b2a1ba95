#include "play/connection/stand_in.hpp"

#include "data/regex.hpp"

namespace drover::play {

AgentDoor StandIn::door_to(const Script& script) {
  return {.user = "root",
          .open = [&script](const std::string& /*user*/, const std::string& text, bool is_helper) {
            return std::make_unique<StandIn>(script, text, is_helper);
          }};
}

StandIn::StandIn(const Script& script, const std::string& shell_text, bool is_helper)
    : script_(script), is_helper_(is_helper) {
  const auto found = data::Regex(R"((drover-[\w-]+) (lacking|waiting))").search(shell_text);
  mark_ = found.value().groups[1].value();
  say(fmt::format("{} {}\n", mark_, is_helper ? script.greeting : "waiting"));
}

void StandIn::say(std::string bytes, Piece::Kind stream) {
  pieces_.push_back({.kind = stream, .bytes = std::move(bytes)});
  has_more_.notify();
}

void StandIn::say_for_ever(std::string bytes, Piece::Kind stream) {
  repeated_ = {.kind = stream, .bytes = std::move(bytes)};
  has_more_.notify();
}

std::string StandIn::answer(const data::Value& request, const char* field, data::Value content) {
  return modules::frame_of(data::Dict{{"id", *request.find("id")}, {field, std::move(content)}});
}

void StandIn::give_result(const data::Value& request, data::Dict result) {
  say(answer(request, "results", data::List(1, std::move(result))));
}

void StandIn::write(std::string_view bytes) {
  if (!is_helper_ || !script_.on_request) return;
  requests_.feed(bytes);
  while (const std::optional<data::Value> request = requests_.next()) {
    const data::Value op = request->as_dict().get("op");
    if (op == "run" || op == "read") script_.on_request(*this, *request);
  }
}

void StandIn::end_input() {
  script_.on_raw_command(*this);
}

Task<remote::Conversation::Piece> StandIn::next() {
  co_await async::yield();
  while (pieces_.empty() && !repeated_) co_await has_more_.wait();
  if (pieces_.empty()) co_return *repeated_;
  Piece piece = std::move(pieces_.front());
  pieces_.pop_front();
  co_return piece;
}

}  // namespace drover::play
