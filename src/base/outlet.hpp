#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <list>
#include <memory>

#include "base/files.hpp"

namespace drover {

/// The writing end of a pipe, which never blocks: what does not fit waits here.
class Outlet {
 public:
  Outlet() = default;
  explicit Outlet(Descriptor pipe) : pipe_(std::move(pipe)) {
    fcntl(pipe_.get(), F_SETFL, O_NONBLOCK);
  }

  void write(std::string bytes) { write(std::make_shared<const std::string>(std::move(bytes))); }

  /// The bytes are not copied, so many outlets can wait with the same ones.
  void write(std::shared_ptr<const std::string> bytes) {
    waiting_.push_back(std::move(bytes));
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
      const std::string_view rest = std::string_view(*waiting_.front()).substr(written_);
      const ssize_t count = ::write(pipe_.get(), rest.data(), rest.size());
      if (count < 0 && (errno == EAGAIN || errno == EINTR)) return;
      if (count < 0) {
        pipe_ = {};
      } else if (std::cmp_less(count, rest.size())) {
        written_ += count;
      } else {
        waiting_.pop_front();
        written_ = 0;
      }
    }
    waiting_.clear();
    if (is_finished_) pipe_ = {};
  }

  bool is_waiting() const { return !waiting_.empty(); }
  int descriptor() const { return pipe_.get(); }

 private:
  Descriptor pipe_;
  std::list<std::shared_ptr<const std::string>> waiting_;
  std::size_t written_ = 0;  ///< Of the first that waits.
  bool is_finished_ = false;
};

}  // namespace drover
