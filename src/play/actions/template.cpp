#include <fcntl.h>
#include "data/python.hpp"
#include "modules/files/encoding.hpp"
#include "play/actions/delivery.hpp"
#include "play/actions/specs.hpp"

namespace drover::play::actions {

using data::Dict;

namespace {

void take_text(Dict& arguments, const char* name, std::string& into) {
  if (const data::Value given = arguments.get(name); !given.is_none()) into = data::to_str(given);
  arguments.erase(name);
}

}  // namespace

jinja::Syntax take_syntax(Dict& arguments) {
  jinja::Syntax syntax;
  take_text(arguments, "block_start_string", syntax.block_start);
  take_text(arguments, "block_end_string", syntax.block_end);
  take_text(arguments, "variable_start_string", syntax.variable_start);
  take_text(arguments, "variable_end_string", syntax.variable_end);
  take_text(arguments, "comment_start_string", syntax.comment_start);
  take_text(arguments, "comment_end_string", syntax.comment_end);
  syntax.trim_blocks = take_flag(arguments, "trim_blocks", true);
  syntax.lstrip_blocks = take_flag(arguments, "lstrip_blocks", false);

  take_text(arguments, "newline_sequence", syntax.newline);
  for (const auto& [spelt, meant] :
       {std::pair{"\\n", "\n"}, std::pair{"\\r", "\r"}, std::pair{"\\r\\n", "\r\n"}}) {
    if (syntax.newline != spelt && syntax.newline != meant) continue;
    syntax.newline = meant;
    return syntax;
  }
  throw Error(ErrorKind::invalid, R"(newline_sequence must be one of: \n, \r, \r\n)");
}

std::vector<modules::Option> rendering_options() {
  std::vector<modules::Option> options{{.name = "src", .required = true}};
  for (const char* name :
       {"block_start_string", "block_end_string", "variable_start_string", "variable_end_string",
        "comment_start_string", "comment_end_string", "newline_sequence", "output_encoding"}) {
    options.push_back({.name = name});
  }
  for (const char* name : {"trim_blocks", "lstrip_blocks"}) {
    options.push_back({.name = name, .type = modules::OptionType::flag});
  }
  return options;
}

Parcel take_rendered_parcel(const Step& step, Dict& arguments) {
  const jinja::Syntax syntax = take_syntax(arguments);
  std::string encoding = "utf-8";
  take_text(arguments, "output_encoding", encoding);

  const fs::path source = find_source(step, "templates", arguments.get("src"));
  arguments.erase("src");
  std::string text =
      step.templar.render_file(source, syntax, {{"template_destpath", arguments.get("dest")}});
  Parcel parcel{.name = source.filename(),
                .bytes = modules::encode_text(std::move(text), encoding),
                .file = source};
  parcel.is_secret =
      step.diff_mode && data::Vault::is_encrypted(read_some(open_file(source, O_RDONLY).get()));
  return parcel;
}

Work render_template(Step& step) {
  Dict arguments = step.arguments;
  if (arguments.get("src").is_none() || arguments.get("dest").is_none())
    throw Error(ErrorKind::invalid, "src and dest are required");
  for (const char* name : {"state", "content", "remote_src"})
    if (arguments.contains(name))
      throw Error(ErrorKind::invalid, "'{}' cannot be specified on a template", name);
  Parcel parcel = take_rendered_parcel(step, arguments);
  return deliver(step, std::move(parcel), std::move(arguments));
}

}  // namespace drover::play::actions
