// The input is a stream of frames, and also the body of one. That is read as a request, as a helper
// would, and as an answer, as drover would. No module runs.

#include "data/formats.hpp"
#include "data/packing.hpp"
#include "data/python.hpp"
#include "data/readable_yaml.hpp"
#include "fuzz/targets.hpp"
#include "modules/serve/answers.hpp"
#include "modules/serve/frames.hpp"

namespace drover::fuzz {
namespace {

/// The frames up to any damage, each written anew, when the stream comes in pieces of this size.
std::string frames_in(std::string_view stream, std::size_t piece_size) {
  modules::FrameReader reader;
  std::string frames;
  is_accepted([&] {
    for (std::size_t at = 0; at < stream.size(); at += piece_size) {
      reader.feed(stream.substr(at, piece_size));
      while (const auto frame = reader.next()) frames += modules::frame_of(*frame);
    }
  });
  return frames;
}

void read_as_request(const data::Value& frame) {
  const data::Value* calls = frame.find("calls");
  if (calls == nullptr) return;
  const auto request = unless_refused([&] { return modules::request_in(*calls); });
  if (!request) return;
  const std::string sent = data::pack(modules::value_of(*request));
  require(data::pack(modules::value_of(modules::request_in(data::unpack(sent)))) == sent);
}

void read_as_answer(const data::Value& frame) {
  const auto answer = unless_refused([&] { return modules::answer_in(frame); });
  if (!answer) return;
  for (const data::Dict& result : answer->results) {
    if (!is_accepted([&] { modules::check_result(result); })) continue;
    // An output that refused a result would end the run for every host.
    data::read_json(data::write_json(result, {.sort_keys = true}));
    data::write_json(result, {.indent = 4, .ascii_only = false});
    data::write_readable_yaml(result, 4);
    data::to_str(result);
  }
}

}  // namespace

void helper_frames(std::string_view input) {
  const std::string frames = frames_in(input, input.size());
  require(frames_in(input, 3) == frames);
  require(frames_in(frames, frames.size()) == frames);

  // With no length before it, a change to the body does not spoil the whole.
  const auto frame = unless_refused([&] { return data::unpack(input); });
  if (!frame) return;
  const std::string packed = data::pack(*frame);
  require(data::pack(data::unpack(packed)) == packed);
  read_as_answer(*frame);
  read_as_request(*frame);
}

}  // namespace drover::fuzz
