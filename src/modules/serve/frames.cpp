#include "modules/serve/frames.hpp"

#include <boost/endian/conversion.hpp>

#include "data/packing.hpp"

namespace drover::modules {
namespace {

constexpr std::size_t frame_header_size = 4;
constexpr std::size_t fields_of_call = 7;

void check_frame_size(std::size_t size) {
  constexpr std::size_t most_megabytes = 512;
  if (size <= most_megabytes * 1024 * 1024) return;
  throw Error(ErrorKind::limit, "a module's arguments or result may be at most {} MB",
              most_megabytes);
}

}  // namespace

std::string frame_of(const data::Value& message) {
  std::string frame = data::pack(message, std::string(frame_header_size, '\0'));
  const std::size_t size = frame.size() - frame_header_size;
  check_frame_size(size);
  boost::endian::store_big_u32(reinterpret_cast<unsigned char*>(frame.data()),
                               static_cast<std::uint32_t>(size));
  return frame;
}

std::optional<data::Value> FrameReader::next() {
  const std::string_view rest = std::string_view(buffer_).substr(start_);
  if (rest.size() >= frame_header_size) {
    const std::size_t size =
        boost::endian::load_big_u32(reinterpret_cast<const unsigned char*>(rest.data()));
    check_frame_size(size);
    if (rest.size() >= frame_header_size + size) {
      start_ += frame_header_size + size;
      return data::unpack(rest.substr(frame_header_size, size));
    }
  }
  buffer_.erase(0, std::exchange(start_, 0));
  if (buffer_.empty()) buffer_.shrink_to_fit();
  return std::nullopt;
}

data::Value value_of(const Request& request) {
  data::List calls;
  for (const Call& call : request.calls) {
    calls.emplace_back(data::List{call.module, call.arguments, call.environment, call.check_mode,
                                  call.diff_mode, call.timeout_seconds, call.async_seconds});
  }
  return calls;
}

Request request_in(const data::Value& calls) {
  Request request;
  for (const data::Value& call : calls.as_list()) {
    const data::List& fields = call.as_list();
    if (fields.size() != fields_of_call) throw Error(ErrorKind::invalid, "a damaged call");
    request.calls.push_back({.module = fields.at(0).as_string(),
                             .arguments = std::move(fields.at(1).as_dict()),
                             .environment = std::move(fields.at(2).as_dict()),
                             .check_mode = fields.at(3).as_bool(),
                             .diff_mode = fields.at(4).as_bool(),
                             .timeout_seconds = static_cast<int>(fields.at(5).as_int()),
                             .async_seconds = static_cast<int>(fields.at(6).as_int())});
  }
  return request;
}

}  // namespace drover::modules
