#include "modules/serve/answers.hpp"

#include <algorithm>
#include <array>

#include "modules/serve/frames.hpp"

namespace drover::modules {
namespace {

/// In the order of `Answer::Kind`.
constexpr std::array answer_fields{"results", "output", "error",  "status",
                                   "path",    "data",   "failure"};

const char* field_of_answer(Answer::Kind kind) {
  return answer_fields.at(static_cast<std::size_t>(kind));
}

Answer::Kind kind_of_answer(const data::Dict& frame) {
  for (std::size_t index = 0; index < answer_fields.size(); ++index) {
    if (frame.contains(answer_fields.at(index))) return static_cast<Answer::Kind>(index);
  }
  throw Error(ErrorKind::invalid, "it is of no known kind");
}

/// Held to a range in which sums cannot overflow.
std::chrono::nanoseconds reported_time(const data::Value& count) {
  return std::clamp<std::chrono::nanoseconds>(std::chrono::nanoseconds(count.as_int()), {},
                                              std::chrono::days(7));
}

std::vector<Answer::CallTime> call_times_in(const data::Value& listed) {
  std::vector<Answer::CallTime> times;
  for (const data::Value& each : listed.as_list()) {
    const data::List& parts = each.as_list();
    if (parts.size() != 2) throw Error(ErrorKind::invalid, "a call has two times");
    times.push_back({.whole = reported_time(parts[0]), .in_programs = reported_time(parts[1])});
  }
  return times;
}

Answer read_answer(const data::Dict& frame) {
  Answer answer{.id = frame.get("id").as_int(), .kind = kind_of_answer(frame)};
  const data::Value content = frame.get(field_of_answer(answer.kind));
  if (answer.kind == Answer::Kind::results) {
    for (const data::Value& result : content.as_list()) answer.results.push_back(result.as_dict());
    if (const data::Value* times = frame.find("times")) answer.times = call_times_in(*times);
  } else if (answer.kind == Answer::Kind::status) {
    answer.status = static_cast<int>(content.as_int());
  } else if (content.as_string().size() > file_chunk_size) {
    throw Error(ErrorKind::invalid, "it has over {} KB of text", file_chunk_size / 1024);
  } else {
    answer.text = content.as_string();
  }
  return answer;
}

/// Lines count, since each becomes a value in `stdout_lines`, in a diff and on the screen.
class ResultSurvey {
 public:
  void take_entries(const data::Dict& entries, int depth) {
    for (const auto& [key, value] : entries) {
      if (key.is_list() || key.is_dict()) {
        throw Error(ErrorKind::invalid, "the host's result has a {} as a key", key.type_name());
      }
      take(key, depth);
      take(value, depth);
    }
  }

 private:
  void take(const data::Value& value, int depth) {
    // Well below what any value may have, since loops and outputs wrap a result further.
    constexpr int deepest = 100;
    constexpr std::ptrdiff_t most_millions = 10;
    if (depth > deepest) {
      throw Error(ErrorKind::limit, "the host's result is nested over {} deep", deepest);
    }
    ++count_;
    if (value.is_string()) {
      for (const char byte : value.as_string()) count_ += byte >= '\n' && byte <= '\r' ? 1 : 0;
    }
    if (count_ > most_millions * 1'000'000) {
      throw Error(ErrorKind::limit, "the host's result has over {} million values and lines",
                  most_millions)
          .with_hint("write so much to a file, and fetch that");
    }
    if (value.is_dict()) take_entries(value.as_dict(), depth + 1);
    if (!value.is_list()) return;
    for (const data::Value& item : value.as_list()) take(item, depth + 1);
  }

  std::ptrdiff_t count_ = 0;
};

}  // namespace

Answer&& Answer::expect(Kind due) && {
  if (kind == due) return std::move(*this);
  throw Error(ErrorKind::failed, "drover-helper answered with '{}' where '{}' was due",
              field_of_answer(kind), field_of_answer(due));
}

Answer answer_in(const data::Value& frame) {
  try {
    return read_answer(frame.as_dict());
  } catch (const Error& error) {
    throw Error(ErrorKind::invalid, "a damaged message: {}", error.message());
  }
}

void check_result(const data::Dict& result) {
  ResultSurvey().take_entries(result, 1);
}

}  // namespace drover::modules
