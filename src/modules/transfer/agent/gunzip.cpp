#include "modules/transfer/agent/gunzip.hpp"

namespace drover::modules {

Gunzip::Gunzip() {
  constexpr int with_gzip_header = 16;
  if (inflateInit2(&stream_, MAX_WBITS + with_gzip_header) != Z_OK) throw std::bad_alloc();
}

void Gunzip::feed(std::string_view piece, const BodySink& sink) {
  std::string output(std::size_t{64} * 1024, '\0');
  stream_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
  stream_.avail_in = static_cast<uInt>(piece.size());
  while (stream_.avail_in > 0 || (is_midway_ && stream_.avail_out == 0)) {
    stream_.next_out = reinterpret_cast<Bytef*>(output.data());
    stream_.avail_out = static_cast<uInt>(output.size());
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
      throw Error(ErrorKind::invalid, "the answer is not the gzip that it claims to be")
          .with_hint("decompress: false takes it as it is");
    }
    sink(std::string_view(output).substr(0, output.size() - stream_.avail_out));
    is_midway_ = status != Z_STREAM_END;
    if (!is_midway_) inflateReset(&stream_);  // Another may follow.
  }
}

void Gunzip::finish() const {
  if (is_midway_) throw Error(ErrorKind::invalid, "the answer's gzip is cut short");
}

}  // namespace drover::modules
