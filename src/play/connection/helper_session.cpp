#include "play/connection/helper_session.hpp"

#include "async/worker.hpp"
#include "base/text.hpp"
#include "play/connection/host_text.hpp"

namespace drover::play {
namespace {

/// Even an empty piece takes memory, while it waits and while its `taken` does.
std::size_t weight_of_answer(const modules::Answer& answer) {
  constexpr std::size_t least = 32;
  return std::max(answer.text.size(), least);
}

class RelayedConversation final : public remote::Conversation {
 public:
  RelayedConversation(std::shared_ptr<HelperSession> session, const std::string& command)
      : exchange_(std::move(session), {{"op", "spawn"}, {"command", command}}) {}

  void write(std::string_view bytes) override {
    if (!bytes.empty()) exchange_.send({{"op", "input"}, {"data", bytes}});
  }

  void end_input() override { exchange_.send({{"op", "input"}, {"data", ""}}); }

  Task<Piece> next() override {
    modules::Answer answer = co_await exchange_.next();
    if (!answer.is_piece()) {
      co_return Piece{.status = std::move(answer).expect(modules::Answer::Kind::status).status};
    }
    co_return Piece{.kind = answer.kind == modules::Answer::Kind::output ? Piece::Kind::output
                                                                         : Piece::Kind::error,
                    .bytes = std::move(answer.text)};
  }

 private:
  HelperSession::Exchange exchange_;
};

void tell_call_times(const CallListener& listener, const modules::Request& request,
                     const std::vector<modules::Answer::CallTime>& times) {
  for (std::size_t index = 0; index < std::min(times.size(), request.calls.size()); ++index) {
    listener.timed(request.calls[index].module, times[index].whole, times[index].in_programs);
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
    while (const std::optional<data::Value> frame = frames_.next()) {
      deliver(modules::answer_in(*frame));
    }
  }
}

void HelperSession::deliver(modules::Answer answer) {
  // A helper waits for `taken`, and what is relayed is read at once, so neither comes near this.
  constexpr std::size_t most_megabytes_waiting = 16;
  const auto waiting = exchanges_.find(answer.id);
  if (waiting == exchanges_.end() || waiting->second->is_over_) return;
  Exchange& exchange = *waiting->second;
  exchange.bytes_waiting_ += weight_of_answer(answer);
  if (exchange.bytes_waiting_ > most_megabytes_waiting * 1024 * 1024) {
    throw Error(ErrorKind::limit, "drover-helper sent over {} MB that nobody asked for",
                most_megabytes_waiting);
  }
  exchange.is_over_ = !answer.is_piece();
  exchange.answers_.push_back(std::move(answer));
  exchange.answered_.notify();
}

void HelperSession::send(std::int64_t id, const data::Dict& fields) {
  if (loss_) return;
  // The id goes first: a field that followed a large one would make the frame move as it grew.
  data::Dict message{{"id", id}};
  message.update(fields);
  helper_->write_shared(std::make_shared<const std::string>(modules::frame_of(std::move(message))));
}

void HelperSession::lose(Error reason) {
  if (loss_) return;
  loss_ = std::move(reason);
  was_lost_.notify();
  for (const auto& [id, exchange] : exchanges_) exchange->answered_.notify();
}

HelperSession::Exchange::Exchange(std::shared_ptr<HelperSession> session, const data::Dict& request)
    : session_(std::move(session)), id_(session_->next_id_++) {
  send(request);
  session_->exchanges_[id_] = this;
}

HelperSession::Exchange::~Exchange() {
  session_->exchanges_.erase(id_);
  if (!is_over_) send({{"op", "cancel"}});
}

Task<modules::Answer> HelperSession::Exchange::next() {
  while (answers_.empty()) {
    if (session_->loss_) throw Error(*session_->loss_);
    co_await answered_.wait();
  }
  modules::Answer answer = std::move(answers_.front());
  answers_.pop_front();
  bytes_waiting_ -= weight_of_answer(answer);
  if (answer.kind == modules::Answer::Kind::failure)
    throw Error(ErrorKind::failed, "{}", answer.text);
  co_return answer;
}

Task<std::vector<data::Dict>> run_calls(std::shared_ptr<HelperSession> session,
                                        const modules::Request& request,
                                        const CallListener* listener) {
  const CallListener nobody;
  const CallListener& hearer = listener != nullptr ? *listener : nobody;
  data::Dict message{{"op", "run"}, {"calls", modules::value_of(request)}};
  if (hearer.printed) message.set("live", true);
  if (hearer.timed) message.set("timed", true);
  if (hearer.sent) hearer.sent();
  HelperSession::Exchange exchange(std::move(session), message);

  modules::Answer answer = co_await exchange.next();
  for (std::size_t printed = 0; hearer.printed && answer.is_piece();) {
    printed += weight_of_answer(answer);
    check_printed_size(printed);
    co_await hearer.printed(answer.kind == modules::Answer::Kind::error, std::move(answer.text));
    exchange.send({{"op", "taken"}});
    answer = co_await exchange.next();
  }
  if (hearer.timed) tell_call_times(hearer, request, answer.times);
  co_return std::move(answer).expect(modules::Answer::Kind::results).results;
}

std::unique_ptr<remote::Conversation> converse_through(std::shared_ptr<HelperSession> session,
                                                       const std::string& command) {
  return std::make_unique<RelayedConversation>(std::move(session), command);
}

}  // namespace drover::play
