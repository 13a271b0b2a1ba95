// The input is a template, which is tried as a file and as a string in YAML; or else a condition.

#include "data/formats.hpp"
#include "data/packing.hpp"
#include "fuzz/targets.hpp"
#include "jinja/allowance.hpp"
#include "jinja/evaluation/run.hpp"
#include "jinja/inspection.hpp"
#include "jinja/restraint.hpp"

namespace drover::fuzz {
namespace {

class FewVariables final : public jinja::Variables {
 public:
  std::optional<data::Value> find(std::string_view name) const override {
    if (const data::Value* found = variables_.find(name)) return *found;
    return std::nullopt;
  }

  std::vector<std::string> names() const override {
    std::vector<std::string> all;
    for (const auto& [name, value] : variables_.as_dict()) all.push_back(name.as_string());
    return all;
  }

 private:
  data::Value variables_ = data::read_yaml(R"(
    n: 3
    x: -1.5
    big: 9223372036854775807
    s: "Ab é,\tc/d.e\n"
    l: [3, 1, 2]
    d: {a: 1, b: {c: [x, y]}, 7: null}
    users: [{name: ann, keys: [k1, k2], age: 30}, {name: bob, keys: []}]
    day: 2024-02-29
    lazy: ["{{ n + 1 }}", "{{ missing }}"]
    circle: "{{ circle }}"
    unsafe: !unsafe "{{ n }}"
  )",
                                           {.trusts_strings = true});
};

/// No `std::exception`, so that no template can catch it.
struct LookedOutside {};

/// Its purpose is to be slow, as slow as it is asked to be; and the other reads /etc/passwd.
bool names_unfit_filter(std::string_view input) {
  return input.find("password_hash") != input.npos || input.find("expanduser") != input.npos;
}

/// Whatever a template gives can be sent to a host, and arrives the same.
std::optional<data::Value> as_sent(const data::Value& result) {
  const auto bytes = unless_refused([&] { return data::pack(result); });
  if (!bytes) return std::nullopt;
  data::Value arrived = data::unpack(*bytes);
  require(data::pack(arrived) == *bytes);
  return arrived;
}

void evaluate_every_way(const jinja::Templar& templar, const data::Value& text) {
  is_accepted([&] { jinja::inspect_string(templar.engine(), text); });
  if (!jinja::has_templates(text)) {
    is_accepted([&] { templar.holds(text); });
    return;
  }
  is_accepted([&] {
    jinja::Context context(templar);
    const auto program =
        jinja::syntax::parse(text.as_string(), jinja::syntax::Setting::file, {}, text.origin());
    jinja::text_of(context.start({program, text.origin()}).evaluate());
  });

  const auto result = unless_refused([&] { return templar.evaluate(text); });
  const auto terms = result ? as_sent(*result) : std::nullopt;
  constexpr std::size_t largest_terms = 2000;
  if (!terms || !terms->is_list() || data::pack(*terms).size() > largest_terms) return;
  // Nothing in these terms is trusted, so the lookups do no more than rearrange them.
  templar.engine().options().before_looking_outside = nullptr;
  for (const char* lookup :
       {"dict", "indexed_items", "items", "nested", "sequence", "subelements", "together"}) {
    is_accepted([&] { templar.query(lookup, *terms); });
  }
}

}  // namespace

void templates(std::string_view input) {
  if (names_unfit_filter(input)) return;
  const jinja::Seclusion seclusion;
  jinja::allowance() = {.text_bytes = 20'000,
                        .list_items = 1'000,
                        .expanded_items = 20'000,
                        .expanded_bytes = 200'000,
                        .steps = 20'000};

  static const FewVariables variables;
  data::Loader loader(nullptr, nullptr);
  jinja::Engine engine({.loader = loader,
                        .warn = [](const std::string&) {},
                        .before_looking_outside = [](const fs::path&) { throw LookedOutside(); }});
  const data::Origin origin{.source = std::make_shared<data::Origin::Source>(
                                data::Origin::Source{.file = "input", .text = std::string(input)}),
                            .line = 1,
                            .column = 1};
  try {
    evaluate_every_way({engine, variables}, data::Value::trusted(std::string(input), origin));
  } catch (const LookedOutside&) {  // NOLINT(bugprone-empty-catch): it ends the input's turn.
  }
}

}  // namespace drover::fuzz
