#include "play/connection/helper_session.hpp"

#include "async/worker.hpp"
#include "base/text.hpp"

namespace drover::play {
namespace {

class RelayedConversation final : public remote::Conversation {
 public:
  RelayedConversation(std::shared_ptr<HelperSession> session, const std::string& command)
      : exchange_(std::move(session), {{"op", "spawn"}, {"command", command}}) {}

  void write(std::string_view bytes) override {
    if (!bytes.empty()) exchange_.send({{"op", "input"}, {"data", bytes}});
  }

  void end_input() override { exchange_.send({{"op", "input"}, {"data", ""}}); }

  Task<Piece> next() override {
    const data::Value answer = co_await exchange_.next();
    if (const data::Value* output = answer.find("output")) {
      co_return Piece{.kind = Piece::Kind::output, .bytes = output->as_string()};
    }
    if (const data::Value* error = answer.find("error")) {
      co_return Piece{.kind = Piece::Kind::error, .bytes = error->as_string()};
    }
    co_return Piece{.status = static_cast<int>(answer.as_dict().get("status").as_int())};
  }

 private:
  HelperSession::Exchange exchange_;
};

void tell_call_times(const CallListener& listener, const modules::Request& request,
                     const data::List& times) {
  for (std::size_t index = 0; index < std::min(times.size(), request.calls.size()); ++index) {
    const auto part = [&](std::size_t field) {
      return std::chrono::nanoseconds(
          std::max<std::int64_t>(times[index].as_list().at(field).as_int(), 0));
    };
    listener.timed(request.calls[index].module, part(0), part(1));
  }
}

}  // namespace

HelperSession::HelperSession(std::unique_ptr<remote::Conversation> helper, std::string path,
                             const std::string& early)
    : helper_(std::move(helper)), path_(std::move(path)) {
  frames_.feed(early);
}

Task<void> HelperSession::run() {
  try {
    const auto ending = co_await async::attempt(async::race(read_answers(), until_closed()));
    if (!ending.ok()) lose(Error(ErrorKind::disconnected, "{}", ending.error().message()));
  } catch (...) {
    close();
    helper_.reset();
    throw;
  }
  helper_.reset();
}

void HelperSession::close() {
  lose(Error(ErrorKind::disconnected, "the connection was closed"));
}

Task<void> HelperSession::until_closed() {
  while (!loss_) co_await was_lost_.wait();
}

Task<void> HelperSession::read_answers() {
  using Kind = remote::Conversation::Piece::Kind;
  constexpr std::size_t last_words_kept = 2048;
  std::string last_words;
  for (;;) {
    const remote::Conversation::Piece piece = co_await helper_->next();
    if (piece.kind == Kind::end) {
      throw Error(ErrorKind::disconnected,
                  "lost the connection, or drover-helper ended on the host (status {}): {}",
                  piece.status, valid_utf8(trim(last_words)));
    }
    if (piece.kind == Kind::error) {
      if (last_words.size() < last_words_kept) last_words += piece.bytes;
      continue;
    }
    frames_.feed(piece.bytes);
    while (std::optional<data::Value> answer = frames_.next()) {
      const auto waiting = exchanges_.find(answer->as_dict().get("id").as_int());
      if (waiting == exchanges_.end()) continue;
      Exchange& exchange = *waiting->second;
      exchange.is_over_ = answer->find("output") == nullptr && answer->find("error") == nullptr;
      exchange.answers_.push_back(std::move(*answer));
      exchange.answered_.notify();
    }
  }
}

void HelperSession::send(std::int64_t id, data::Dict message) {
  message.set("id", id);
  if (!loss_) helper_->write(modules::frame_of(std::move(message)));
}

void HelperSession::lose(Error reason) {
  if (loss_) return;
  loss_ = std::move(reason);
  was_lost_.notify();
  for (const auto& [id, exchange] : exchanges_) exchange->answered_.notify();
}

HelperSession::Exchange::Exchange(std::shared_ptr<HelperSession> session, data::Dict request)
    : session_(std::move(session)), id_(session_->next_id_++) {
  send(std::move(request));
  session_->exchanges_[id_] = this;
}

HelperSession::Exchange::~Exchange() {
  session_->exchanges_.erase(id_);
  if (!is_over_) send({{"op", "cancel"}});
}

Task<data::Value> HelperSession::Exchange::next() {
  while (answers_.empty()) {
    if (session_->loss_) throw Error(*session_->loss_);
    co_await answered_.wait();
  }
  data::Value answer = std::move(answers_.front());
  answers_.pop_front();
  if (const data::Value* failure = answer.find("failure")) {
    throw Error(ErrorKind::failed, "{}", failure->as_string());
  }
  co_return answer;
}

Task<data::Value> run_calls(std::shared_ptr<HelperSession> session, const modules::Request& request,
                            const CallListener* listener) {
  const CallListener nobody;
  const CallListener& hearer = listener != nullptr ? *listener : nobody;
  data::Dict message{{"op", "run"}, {"calls", modules::value_of(request)}};
  if (hearer.printed) message.set("live", true);
  if (hearer.timed) message.set("timed", true);
  if (hearer.sent) hearer.sent();
  HelperSession::Exchange exchange(std::move(session), std::move(message));

  data::Value answer = co_await exchange.next();
  while (hearer.printed && answer.find("results") == nullptr) {
    const bool is_error = answer.find("error") != nullptr;
    std::string bytes = answer.as_dict().get(is_error ? "error" : "output").as_string();
    co_await hearer.printed(is_error, std::move(bytes));
    exchange.send({{"op", "taken"}});
    answer = co_await exchange.next();
  }
  if (hearer.timed) tell_call_times(hearer, request, answer.as_dict().get("times").as_list());
  co_return answer.as_dict().get("results");
}

std::unique_ptr<remote::Conversation> converse_through(std::shared_ptr<HelperSession> session,
                                                       const std::string& command) {
  return std::make_unique<RelayedConversation>(std::move(session), command);
}

}  // namespace drover::play
