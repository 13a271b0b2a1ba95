#pragma once

#include <deque>

#include "api/channel.hpp"
#include "async/signal.hpp"
#include "wire/session_facades.hpp"

namespace drover::agent {

/// A controller that answers each method as the test has said, and remembers what it was asked.
class ScriptedController {
 public:
  ScriptedController() { answer(wire::login, {}); }

  template <typename Method>
  void answer(Method method, const typename Method::Out& result) {
    answers_[method.name] = {.result = to_json(result)};
  }

  template <typename Method>
  void refuse(Method method, const Error& error) {
    answers_[method.name] = {.error = wire::Fault::of(error)};
  }

  template <typename Method>
  typename Method::In last_asked(Method method) const {
    return from_json<typename Method::In>(asked_.at(method.name));
  }

  api::Dialer dialer() {
    return [this] { return dial(); };
  }

 private:
  class Line final : public api::Channel {
   public:
    explicit Line(ScriptedController& controller) : controller_(controller) {}

    Task<void> handshake() override { co_return; }

    Task<std::string> receive(std::size_t /*most_bytes*/) override {
      while (replies_.empty()) co_await replied_.wait();
      std::string reply = std::move(replies_.front());
      replies_.pop_front();
      co_return reply;
    }

    Task<void> send(std::string message) override {
      replies_.push_back(encode(controller_.reply_to(decode<wire::Request>(message))));
      replied_.notify();
      co_return;
    }

   private:
    ScriptedController& controller_;
    std::deque<std::string> replies_;
    async::Signal replied_;
  };

  Task<std::unique_ptr<api::Channel>> dial() { co_return std::make_unique<Line>(*this); }

  wire::Reply reply_to(const wire::Request& request) {
    asked_[request.method] = request.items.at(0);
    if (answers_.contains(request.method)) {
      return {.id = request.id, .results = {answers_.at(request.method)}};
    }
    return {.id = request.id, .error = wire::Fault{.message = "no answer to " + request.method}};
  }

  std::map<std::string, wire::ItemResult> answers_;
  std::map<std::string, Json> asked_;
};

}  // namespace drover::agent
