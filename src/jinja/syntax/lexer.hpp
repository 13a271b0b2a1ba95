#pragma once

#include "jinja/syntax/tree.hpp"

namespace drover::jinja::syntax {

struct Token {
  enum class Kind {
    text,
    print_start,
    print_end,
    tag_start,
    tag_end,
    name,
    string,
    number,
    symbol,
    end,
  };

  Kind kind = Kind::end;
  std::size_t offset = 0;
  std::string_view spelling;
  Value value;  ///< Of text, a string or a number.
};

/// The tokens of a part of the program's text, with whitespace control applied. The last is `end`.
std::vector<Token> tokenize(const Program& program, const data::Origin& origin, std::size_t begin,
                            std::size_t end);

Error syntax_error(const Program& program, const data::Origin& origin, std::size_t offset,
                   std::string_view problem);

}  // namespace drover::jinja::syntax
