#pragma once

#include <deque>
#include <map>

#include "async/signal.hpp"
#include "modules/serve/answers.hpp"
#include "modules/serve/frames.hpp"
#include "remote/conversation.hpp"

namespace drover::play {

/// Frames to and from one running helper.
class HelperSession {
 public:
  /// `early` is what has been read of its output already.
  HelperSession(std::unique_ptr<remote::Conversation> helper, std::string path,
                const std::string& early);

  /// Delivers answers, and returns once the helper is lost or closed.
  Task<void> run();
  void close();
  bool is_lost() const { return loss_.has_value(); }

  /// Where the helper is on its host.
  const std::string& path() const { return path_; }

  /// Sends a request that needs no answer.
  void tell(const data::Dict& message) { send(next_id_++, message); }

  /// One request and its answers. If it goes before the last of them, the request is cancelled.
  class Exchange {
   public:
    Exchange(std::shared_ptr<HelperSession> session, const data::Dict& request);
    Exchange(const Exchange&) = delete;
    Exchange& operator=(const Exchange&) = delete;
    ~Exchange();

    /// Throws `failed` for the helper's failure, and `disconnected` if it is lost.
    Task<modules::Answer> next();
    void send(const data::Dict& message) { session_->send(id_, message); }

   private:
    friend HelperSession;
    std::shared_ptr<HelperSession> session_;
    std::int64_t id_;
    std::deque<modules::Answer> answers_;
    std::size_t bytes_waiting_ = 0;
    bool is_over_ = false;
    async::Signal answered_;
  };

 private:
  void send(std::int64_t id, const data::Dict& fields);
  Task<void> read_answers();
  void deliver(modules::Answer answer);
  Task<void> until_closed();
  void lose(Error reason);

  std::unique_ptr<remote::Conversation> helper_;
  std::string path_;
  modules::FrameReader frames_;
  std::int64_t next_id_ = 1;
  std::map<std::int64_t, Exchange*> exchanges_;
  std::optional<Error> loss_;
  async::Signal was_lost_;
};

/// Hears how a request goes. The helper is asked only for what somebody listens to.
struct CallListener {
  /// The helper is there, and the request is on its way.
  std::function<void()> sent;

  /// What a command has printed. The helper sends only so much more until this has returned.
  std::function<Task<void>(bool is_error, std::string bytes)> printed;

  /// For each call that ran: its time on the host, and how much of that it waited for programs.
  std::function<void(const std::string& module, std::chrono::nanoseconds whole,
                     std::chrono::nanoseconds in_programs)>
      timed;
};

/// One round trip, which gives the results. The listener may be null.
Task<std::vector<data::Dict>> run_calls(std::shared_ptr<HelperSession> session,
                                        const modules::Request& request,
                                        const CallListener* listener);

/// Runs shell text on the helper's host, as its user.
std::unique_ptr<remote::Conversation> converse_through(std::shared_ptr<HelperSession> session,
                                                       const std::string& command);

}  // namespace drover::play
