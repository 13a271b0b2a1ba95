#pragma once

#include <fmt/format.h>

#include <boost/describe/enum.hpp>
#include <exception>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace drover {

/// What callers branch on. The names travel in API errors, so they never change.
enum class ErrorKind {
  invalid,         ///< The input is wrong.
  not_found,       ///< No such thing.
  already_exists,  ///< The name is taken.
  denied,          ///< The caller may not do this.
  not_supported,   ///< drover does not do this.
  refused,         ///< The request is well formed, but the present state forbids it.
  limit,           ///< A stated limit was passed.
  disconnected,    ///< The other side cannot be reached, or went away.
  timed_out,
  interrupted,
  failed,     ///< The system, or a program that drover ran, reported a failure.
  terminate,  ///< The agent is to end for good; no runner restarts after this.
  internal,   ///< A bug in drover.
};
BOOST_DESCRIBE_ENUM(ErrorKind, invalid, not_found, already_exists, denied, not_supported, refused,
                    limit, disconnected, timed_out, interrupted, failed, terminate, internal)

/// A position in a user's file. Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string file;
  int line = 0;
  int column = 0;
  std::string source_line;  ///< The text of that line, to show under the message.
};

/// The one exception type. The thrower gives facts, callers add frames, `render` formats them.
class Error : public std::exception {
 public:
  template <typename... Args>
  Error(ErrorKind kind, fmt::format_string<Args...> format, Args&&... args)
      : kind_(kind), message_(fmt::format(format, std::forward<Args>(args)...)) {}

  /// Says what the user can do about it.
  template <typename... Args>
  Error with_hint(fmt::format_string<Args...> format, Args&&... args) && {
    hint_ = fmt::format(format, std::forward<Args>(args)...);
    return std::move(*this);
  }

  /// Hints at the valid name nearest to `given`, or lists them all when none is near.
  Error with_nearest(const std::string& given, const std::vector<std::string>& valid) &&;

  Error at(Place place) &&;

  /// Adds a "while doing X" line as the error unwinds.
  void add_frame(std::string frame) { frames_.push_back(std::move(frame)); }

  /// Passes the message, the hint and each frame through `change`.
  template <typename Change>
  void reword(Change change) {
    message_ = change(message_);
    hint_ = change(hint_);
    for (std::string& frame : frames_) frame = change(frame);
  }

  ErrorKind kind() const { return kind_; }
  const std::string& message() const { return message_; }
  const std::string& hint() const { return hint_; }
  const std::optional<Place>& place() const { return place_; }
  const char* what() const noexcept override { return message_.c_str(); }

  /// The whole error for a terminal, ending in a newline.
  std::string render() const;

 private:
  ErrorKind kind_;
  std::string message_;
  std::string hint_;
  std::optional<Place> place_;
  std::vector<std::string> frames_;
};

/// "cannot ACTION: REASON", with the reason taken from `errno`.
Error errno_error(const std::string& action);

/// Any exception as an `Error`.
Error to_error(const std::exception_ptr& exception);

/// A value, or the error that came in its place.
template <typename T>
class Outcome {
 public:
  Outcome(T value) : state_(std::move(value)) {}
  Outcome(Error error) : state_(std::move(error)) {}

  bool ok() const { return state_.index() == 0; }
  bool failed_with(ErrorKind kind) const { return !ok() && error().kind() == kind; }
  const Error& error() const { return std::get<Error>(state_); }

  /// Throws the error if there is no value.
  T& value() {
    if (!ok()) throw Error(error());
    return std::get<T>(state_);
  }

 private:
  std::variant<T, Error> state_;
};

/// The value of something that has none.
struct Nothing {};

}  // namespace drover
