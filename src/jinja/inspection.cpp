#include "jinja/inspection.hpp"

#include <algorithm>

#include "data/collections.hpp"
#include "jinja/catalog.hpp"
#include "jinja/evaluation/cache.hpp"
#include "jinja/objects.hpp"

namespace drover::jinja {
namespace {

class MentionSearch {
 public:
  explicit MentionSearch(const syntax::Body& body) { search(body); }
  std::vector<Mention> take() { return std::move(mentions_); }

 private:
  using Expression = syntax::Expression;
  using Kind = Mention::Kind;

  void add(Kind kind, std::string name, std::size_t offset) {
    mentions_.push_back(
        {.kind = kind, .name = std::move(name), .offset = offset, .is_in_branch = branches_ > 0});
  }

  static bool is_text(const Expression& expression) {
    return expression.kind == Expression::Kind::constant && expression.value.is_string();
  }

  void add_text(Kind kind, const Expression& text) {
    if (is_text(text)) add(kind, text.value.as_string(), text.offset);
  }

  void add_operand(Kind kind, const Expression& whole, std::size_t position) {
    if (position < whole.operands.size()) add_text(kind, whole.operands[position]);
  }

  void add_filter(const Expression& filter) {
    add(Kind::filter, filter.name, filter.offset);
    const std::string name = filter.name.substr(filter.name.rfind('.') + 1);
    if (name == "map") add_operand(Kind::filter, filter, 1);
    if (name == "select" || name == "reject") add_operand(Kind::test, filter, 1);
    if (name == "selectattr" || name == "rejectattr") add_operand(Kind::test, filter, 2);
  }

  void add_call(const Expression& call) {
    const std::vector<Expression>& parts = call.operands;
    const std::string& function = parts.front().name;
    const bool looks_up = parts.front().kind == Expression::Kind::name &&
                          (function == "lookup" || function == "query" || function == "q");
    if (!looks_up || parts.size() < 2 || !is_text(parts[1])) return;
    add_text(Kind::lookup, parts[1]);

    // An option may forgive a missing file, or give it other delimiters.
    const auto is_option = [](const Expression& part) {
      return part.kind == Expression::Kind::keyword ||
             part.kind == Expression::Kind::spread_keywords;
    };
    if (std::ranges::any_of(parts, is_option)) return;
    const std::string_view name = data::without_core_collection(parts[1].value.as_string());
    for (std::size_t position = 2; position < parts.size(); ++position) {
      if (name == "file") add_text(Kind::read_file, parts[position]);
      if (name == "template") add_text(Kind::rendered_file, parts[position]);
    }
  }

  void search(const Expression& expression) {
    using Form = Expression::Kind;
    const Form form = expression.kind;
    if (form == Form::name) add(Kind::variable, expression.name, expression.offset);
    if (form == Form::filter) add_filter(expression);
    if (form == Form::call) add_call(expression);
    if (form == Form::test) {
      add(Kind::test, expression.name, expression.offset);
      if (expression.name == "filter" || expression.name == "test") {
        add_operand(Kind::probed, expression, 0);
      }
    }
    const bool may_stop_early = form == Form::both || form == Form::either || form == Form::choice;
    for (const Expression& operand : expression.operands) {
      if (may_stop_early && &operand != expression.operands.data()) {
        search_branch(operand);
      } else {
        search(operand);
      }
    }
  }

  template <typename Part>
  void search_branch(const Part& part) {
    ++branches_;
    search(part);
    --branches_;
  }

  void search(const syntax::Body& body) {
    for (const syntax::Statement& statement : body) {
      std::visit([this](const auto& form) { this->search(form); }, statement.form);
    }
  }

  void search(const syntax::Text&) {}
  void search(const syntax::Jump&) {}
  void search(const syntax::Print& print) { search(print.value); }
  void search(const syntax::Do& action) { search(action.value); }
  void search(const syntax::Set& assignment) { search(assignment.value); }
  void search(const syntax::BlockUse& use) { search_branch(use.block->body); }
  void search(const syntax::Import& import) { search_included(import.file); }
  void search(const syntax::Extends& extends) { search_included(extends.file); }

  void search(const syntax::Include& include) {
    if (include.ignores_missing) return search(include.file);
    search_included(include.file);
  }

  void search_included(const Expression& file) {
    add_text(Kind::included_file, file);
    search(file);
  }

  void search(const syntax::If& choice) {
    for (const syntax::Branch& branch : choice.branches) {
      search_branch(branch.condition);
      search_branch(branch.body);
    }
  }

  void search(const syntax::For& loop) {
    search(loop.items);
    search_branch(loop.condition);
    search_branch(loop.body);
    search_branch(loop.otherwise);
  }

  void search(const syntax::Capture& capture) {
    search(capture.filters);
    search(capture.body);
  }

  void search(const syntax::With& with) {
    for (const syntax::Set& assignment : with.assignments) search(assignment);
    search(with.body);
  }

  void search(const syntax::Macro& macro) {
    for (const auto& [name, fallback] : macro.parameters) search_branch(fallback);
    search_branch(macro.body);
  }

  void search(const syntax::CallBlock& block) {
    search(block.call);
    search(block.caller);
  }

  std::vector<Mention> mentions_;
  int branches_ = 0;
};

Inspection inspection_of(const Template& parsed) {
  return {
      .mentions = MentionSearch(parsed.program->body).take(),
      .place_of =
          [parsed](std::size_t offset) { return parsed.program->place_of(offset, parsed.origin); },
      .syntax = parsed.program->syntax};
}

}  // namespace

Inspection inspect_string(Engine& engine, const Value& text) {
  return inspection_of(engine.cache().string(text, syntax::Setting::string));
}

Inspection inspect_condition(Engine& engine, const Value& text) {
  try {
    return inspection_of(engine.cache().string(text, syntax::Setting::expression));
  } catch (const Error&) {
    if (!syntax::looks_like_template(text.as_string())) throw;
  }
  return inspect_string(engine, text);
}

Inspection inspect_file(Engine& engine, const fs::path& file, const Syntax& syntax) {
  return inspection_of(engine.cache().file(file, syntax));
}

bool has_built_in(PluginKind kind, const std::string& name) {
  if (kind == PluginKind::lookup) return has_lookup(name);
  return (kind == PluginKind::filter ? find_filter(name) : find_test(name)) != nullptr;
}

}  // namespace drover::jinja
