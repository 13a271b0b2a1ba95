#include "base/error.hpp"

#include <cerrno>
#include <system_error>

#include "base/text.hpp"

namespace drover {

Error Error::with_nearest(const std::string& given, const std::vector<std::string>& valid) && {
  constexpr std::size_t most_listed = 20;
  if (const auto nearest = closest_match(given, valid)) {
    hint_ = fmt::format("did you mean '{}'?", *nearest);
  } else if (!valid.empty() && valid.size() <= most_listed) {
    hint_ = fmt::format("valid names: {}", join(valid, ", "));
  }
  return std::move(*this);
}

Error Error::at(Place place) && {
  place_ = std::move(place);
  return std::move(*this);
}

namespace {

std::string render_place(const Place& place) {
  if (place.line == 0) return fmt::format("  --> {}\n", place.file);
  std::string text = fmt::format("  --> {}:{}:{}\n", place.file, place.line, place.column);
  if (place.source_line.empty()) return text;

  const std::string number = std::to_string(place.line);
  text += fmt::format("{} | {}\n", number, place.source_line);
  text += fmt::format("{:{}} | {:>{}}\n", "", number.size(), "^", std::max(place.column, 1));
  return text;
}

}  // namespace

std::string Error::render() const {
  std::string text = fmt::format("ERROR {}\n", message_);
  if (place_) text += render_place(*place_);
  for (const std::string& frame : frames_) text += fmt::format("  = {}\n", frame);
  if (!hint_.empty()) text += fmt::format("  hint: {}\n", hint_);
  return text;
}

Error errno_error(const std::string& action) {
  const int code = errno;
  const ErrorKind kind = code == ENOENT ? ErrorKind::not_found : ErrorKind::failed;
  return {kind, "cannot {}: {}", action, std::generic_category().message(code)};
}

Error to_error(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Error& error) {
    return error;
  } catch (const std::runtime_error& error) {
    return {ErrorKind::failed, "{}", error.what()};
  } catch (const std::exception& error) {
    return Error(ErrorKind::internal, "{}", error.what()).with_hint("this is a bug in drover");
  }
}

}  // namespace drover
