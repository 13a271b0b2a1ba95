#include "play/variables/prompts.hpp"

#include "data/python.hpp"
#include "playbook/keywords.hpp"
#include "playbook/layers.hpp"

namespace drover::play {
namespace {

bool prompt_flag(const data::Dict& prompt, std::string_view name, bool fallback) {
  const data::Value value = prompt.get(name);
  return value.is_none() ? fallback : playbook::flag_of(value, name);
}

Task<std::optional<std::string>> ask_until_confirmed(const RunOptions& options,
                                                     const data::Dict& prompt) {
  std::string text = prompt.contains("prompt") ? data::to_str(prompt.get("prompt"))
                                               : "input for " + data::to_str(prompt.get("name"));
  if (const data::Value fallback = prompt.get("default"); !fallback.is_none()) {
    text += fmt::format(" [{}]", data::to_str(fallback));
  }
  const bool hides = prompt_flag(prompt, "private", true);
  for (std::string complaint;; complaint = "The two answers differ.\n") {
    auto answer = co_await options.ask({.prompt = complaint + text + ": ", .hides_answer = hides});
    if (!answer || !prompt_flag(prompt, "confirm", false)) co_return answer;
    const auto again =
        co_await options.ask({.prompt = "confirm " + text + ": ", .hides_answer = hides});
    if (answer == again) co_return answer;
  }
}

data::Value hashed_answer(jinja::Engine& engine, data::Dict prompt, const data::Value& answer) {
  std::string call = "answer | password_hash(encrypt";
  for (const char* option : {"salt", "salt_size"}) {
    if (!prompt.get(option).is_none()) call += fmt::format(", {0}={0}", option);
  }
  prompt.set("answer", data::to_str(answer));
  const data::List layers{std::move(prompt)};
  const playbook::Layers variables({.overrides = layers}, false);
  return jinja::Templar(engine, variables).evaluate_expression(data::Value::trusted(call + ")"));
}

}  // namespace

Task<data::Dict> answer_prompts(const RunOptions& options, const jinja::Templar& templar,
                                const data::List& prompts) {
  data::Dict answers;
  for (const data::Value& written : prompts) {
    const data::Dict prompt = templar.evaluate(written).as_dict();
    const std::string name = data::to_str(prompt.get("name"));
    if (options.extra_variables.contains(name)) continue;

    const std::optional<std::string> typed = co_await ask_until_confirmed(options, prompt);
    if (!typed) options.warn("there is nobody to ask, so vars_prompt takes its defaults");
    data::Value answer = prompt.get("default");
    if (typed && (!typed->empty() || answer.is_none())) {
      answer = prompt_flag(prompt, "unsafe", false) ? *typed : data::Value::trusted(*typed);
    }
    if (!answer.is_string() && !answer.is_none()) answer = data::to_str(answer);
    if (data::is_truthy(prompt.get("encrypt")) && !answer.is_none()) {
      answer = hashed_answer(templar.engine(), prompt, answer);
    }
    answers.set(name, std::move(answer));
  }
  co_return answers;
}

}  // namespace drover::play
