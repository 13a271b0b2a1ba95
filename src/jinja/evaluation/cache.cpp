#include "jinja/evaluation/cache.hpp"

namespace drover::jinja {

Template Cache::string(const Value& text, syntax::Setting setting) {
  Programs& programs = setting == syntax::Setting::expression ? expressions_ : strings_;
  std::shared_ptr<const syntax::Program>& program = programs[text.as_string()];
  if (!program) program = syntax::parse(text.as_string(), setting, {}, text.origin());
  return {program, text.origin()};
}

Template Cache::file(const fs::path& path, const Syntax& syntax) {
  std::string bytes = read_file(path);
  File& file = files_[path.native()];
  if (file.parsed.program && file.bytes == bytes && file.syntax == syntax) return file.parsed;

  const bool is_secret = data::Vault::is_encrypted(bytes);
  const data::Origin origin{std::make_shared<data::Origin::Source>(
                                data::Origin::Source{path.string(), is_secret ? "" : bytes}),
                            1, 1};
  const auto program = syntax::parse(is_secret ? options_.loader.read(path) : bytes,
                                     syntax::Setting::file, syntax, origin);
  file = {std::move(bytes), syntax, {program, origin}};
  return file.parsed;
}

void Cache::warn(const data::Origin& origin, std::string_view message) {
  const std::string warning =
      origin ? fmt::format("{}:{}:{}: {}", origin.source->file, origin.line, origin.column, message)
             : std::string(message);
  if (warnings_.insert(warning).second && options_.warn) options_.warn(warning);
}

}  // namespace drover::jinja
