#pragma once

// A parsed template. Offsets are positions in `Program::text`.

#include "jinja/functions.hpp"

namespace drover::jinja::syntax {

struct Expression {
  enum class Kind {
    absent,    ///< What was left out, such as a slice's bound.
    constant,  ///< `value`
    embedded,  ///< A string, `value`, that is a template itself.
    name,
    attribute,  ///< Of its operand; `name`
    item,       ///< Container, key
    slice,      ///< Container, start, stop, step
    list,
    tuple,
    dict,  ///< Keys and values, in turn
    negative,
    positive,
    negation,
    both,
    either,
    arithmetic,  ///< `operation`
    concatenation,
    comparison,  ///< With one of `comparisons` between each two operands
    choice,      ///< Condition, if true, if false
    call,        ///< Function, arguments
    filter,      ///< `name`; subject, arguments
    test,        ///< `name`; subject, arguments
    keyword,     ///< The argument `name=operand`
    spread,      ///< The argument `*operand`
    spread_keywords,
  };

  Kind kind = Kind::absent;
  std::size_t offset = 0;
  std::string name;
  Value value;
  std::vector<Expression> operands;
  std::vector<Comparison> comparisons;
  Operator operation = Operator::add;
  int height = 1;
  mutable const Function* function = nullptr;  ///< The filter or test, once it has been reached.

  explicit operator bool() const { return kind != Kind::absent; }
};

struct Statement;
using Body = std::vector<Statement>;

struct Text {
  Value text;
};

struct Print {
  Expression value;
};

struct Do {
  Expression value;
};

struct Branch {
  Expression condition;  ///< Absent for `else`.
  Body body;
};

struct If {
  std::vector<Branch> branches;
};

struct For {
  Expression target;
  Expression items;
  Expression condition;
  bool is_recursive = false;
  Body body;
  Body otherwise;
};

enum class Flow { onward, next_item, leave_loop };

struct Jump {
  Flow flow;
};

struct Set {
  Expression target;
  Expression value;
};

/// A block `set`; without a target, a `filter` block.
struct Capture {
  Expression target;
  Expression filters;  ///< Their innermost subject is absent, and stands for the body.
  Body body;
};

struct With {
  std::vector<Set> assignments;
  Body body;
};

struct Macro {
  std::string name;
  std::vector<std::pair<std::string, Expression>> parameters;
  bool takes_varargs = false;
  bool takes_kwargs = false;
  Body body;
};

struct CallBlock {
  Expression call;
  Macro caller;
};

struct Include {
  Expression file;
  bool ignores_missing = false;
  bool has_context = true;
};

struct Import {
  Expression file;
  std::string module;                                      ///< Empty for `from`.
  std::vector<std::pair<std::string, std::string>> names;  ///< Each with its alias.
  bool has_context = false;
};

struct Extends {
  Expression file;
};

struct Block {
  std::string name;
  bool is_scoped = false;
  bool is_required = false;
  Body body;
};

struct BlockUse {
  const Block* block;
};

struct Statement {
  std::size_t offset = 0;
  std::variant<Text, Print, Do, If, For, Jump, Set, Capture, With, Macro, CallBlock, Include,
               Import, Extends, BlockUse>
      form;
};

/// Where a template was written, which decides how it is read.
enum class Setting {
  string,      ///< In YAML, which has had its own escapes: inside `{{ }}` a backslash is plain.
  file,        ///< With Python's escapes.
  expression,  ///< Without delimiters, as a condition is.
};

struct Program {
  std::string text;
  Setting setting = Setting::string;
  Syntax syntax;                     ///< After its `#jinja2:` line.
  std::string line_statement_start;  ///< Only that line sets these two.
  std::string line_comment_start;
  Body body;
  std::vector<std::unique_ptr<Block>> blocks;
  std::size_t final_newlines = 0;

  /// It, or a file that it brings in, may call a method such as `append`.
  bool may_change_values = false;

  /// It may give another result each time, as a lookup or `random` does.
  bool may_vary = false;

  /// For a file with no tags: its text, with the line endings that it had.
  std::optional<Value> verbatim;

  /// The place of an offset, for a template that was written at `origin`.
  Place place_of(std::size_t offset, const data::Origin& origin) const;
};

/// Throws `invalid`, at the fault's place.
std::shared_ptr<const Program> parse(std::string_view text, Setting setting, const Syntax& syntax,
                                     const data::Origin& origin);

/// Whether the text holds one of the usual opening delimiters, or starts with `#jinja2:`.
bool looks_like_template(std::string_view text);

}  // namespace drover::jinja::syntax
