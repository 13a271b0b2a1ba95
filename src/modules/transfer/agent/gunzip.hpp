#pragma once

#include <zlib.h>

#include "modules/transfer/http.hpp"

namespace drover::modules {

/// Undoes gzip on bytes that come in pieces.
class Gunzip {
 public:
  Gunzip();
  Gunzip(const Gunzip&) = delete;
  Gunzip& operator=(const Gunzip&) = delete;
  ~Gunzip() { inflateEnd(&stream_); }

  /// Throws `invalid` for what is damaged.
  void feed(std::string_view piece, const BodySink& sink);

  /// Throws `invalid` if it was cut short.
  void finish() const;

 private:
  z_stream stream_{};
  bool is_midway_ = false;
};

}  // namespace drover::modules
