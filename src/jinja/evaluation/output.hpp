#pragma once

#include "jinja/functions.hpp"

namespace drover::jinja {

/// Collects what a template or a macro prints. One thing alone keeps its type, and nothing is none.
class Output {
 public:
  enum class Purpose {
    value,
    code,     ///< It will be read as an expression, so only the author's text may be code.
    nothing,  ///< What a template prints outside its blocks once it has said `extends`.
  };

  explicit Output(Purpose purpose = Purpose::value) : purpose_(purpose) {}

  void add_text(const Value& text);
  void add(const Value& value);
  Value take();

  Purpose purpose() const { return purpose_; }
  void set_purpose(Purpose purpose) { purpose_ = purpose; }

 private:
  void flush();

  Purpose purpose_;
  bool is_empty_ = true;
  std::optional<Value> alone_;
  std::string text_;
};

}  // namespace drover::jinja
