#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.hpp"

namespace drover {

/// The writing end of a pipe, which never blocks: what does not fit waits here.
class Outlet {
 public:
  Outlet() = default;
  explicit Outlet(Descriptor pipe) : pipe_(std::move(pipe)) {
    fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  }

  void write(std::string_view bytes) {
    waiting_ += bytes;
    flush();
  }

  /// Closes the pipe once all is written.
  void finish() {
    is_finished_ = true;
    flush();
  }

  /// To be called when the pipe has room. A reader that has gone gets nothing more.
  void flush() {
    while (pipe_ && is_waiting()) {
      const ssize_t count = ::write(pipe_.get(), &waiting_[written_], waiting_.size() - written_);
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) return drop_written();
      if (count < 0) pipe_ = {};
      written_ += std::max<ssize_t>(count, 0);
    }
    waiting_ = std::string();
    written_ = 0;
    if (is_finished_) pipe_ = {};
  }

  bool is_waiting() const { return written_ < waiting_.size(); }
  int descriptor() const { return pipe_.get(); }

 private:
  void drop_written() {
    if (written_ > waiting_.size() / 2) waiting_.erase(0, std::exchange(written_, 0));
  }

  Descriptor pipe_;
  std::string waiting_;
  std::size_t written_ = 0;
  bool is_finished_ = false;
};

}  // namespace drover
