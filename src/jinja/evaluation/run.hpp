#pragma once

#include <list>

#include "jinja/evaluation/context.hpp"
#include "jinja/evaluation/output.hpp"

namespace drover::jinja {

/// The names that a template has set itself. They point into its program.
struct Scope {
  std::shared_ptr<Scope> outer;
  std::vector<std::pair<std::string_view, Value>> names;
  bool sees_variables = true;  ///< Not in a file that was brought in without context.

  const Value* find(std::string_view name) const;
  void set(std::string_view name, Value value);
};

struct Page;

/// A template and those that it extends.
struct Lineage {
  struct Version {
    const syntax::Block* block;
    const Page* page;
  };

  std::shared_ptr<Scope> top;
  std::map<std::string_view, std::vector<Version>> blocks;  ///< The most derived comes first.
  std::optional<Template> parent;                           ///< Still to be rendered.
};

struct Page {
  Template source;
  Lineage& lineage;
};

/// One evaluation of a template, with the files that it brings in.
class Run {
 public:
  Run(Context& context, Template source) : context_(context), source_(std::move(source)) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  /// Errors that have no place get the last one that was marked.
  Value evaluate(Output::Purpose purpose = Output::Purpose::value);

  /// Renders a template and those that it extends, with `top` for their own names.
  void render(Template source, const std::shared_ptr<Scope>& top, Output& output);

  /// The first of the files that exists; `names` is one, or a list.
  std::optional<Template> find_template(const Value& names, bool is_optional);

  /// One of the playbook's variables.
  std::optional<Value> variable(std::string_view name);

  /// What comes from outside, fit for this run: copied, if the run may change it in place.
  Value receive(const Value& value) const;
  bool works_on_copies() const { return source_.program->may_change_values; }

  /// A macro and the scope that it is defined in refer to each other, until the run ends.
  void untie_at_end(std::shared_ptr<Scope> scope) { tied_.push_back(std::move(scope)); }

  void mark(const Page& page, std::size_t offset) {
    page_ = &page;
    offset_ = offset;
  }

  Context& context() const { return context_; }

 private:
  std::vector<fs::path> search_path();
  Value with_final_newlines(Value result) const;
  Place marked_place() const;

  Context& context_;
  Template source_;
  std::list<Lineage> lineages_;
  std::list<Page> pages_;
  std::vector<std::shared_ptr<Scope>> tied_;
  Dict copies_;
  const Page* page_ = nullptr;
  std::size_t offset_ = 0;
};

}  // namespace drover::jinja
