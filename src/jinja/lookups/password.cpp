// A password that is made once, and then kept in a file as "PASSWORD[ salt=SALT[ ident=IDENT]]".

#include "base/locking.hpp"
#include "base/text.hpp"
#include "data/utf8.hpp"
#include "jinja/ansible/python_random.hpp"
#include "jinja/limits.hpp"
#include "jinja/lookups/looking.hpp"
#include "jinja/lookups/lookups.hpp"

namespace drover::jinja::lookup {
namespace {

/// The sets of Python's `string` module go by their names. Anything else stands for itself.
std::string character_set(const std::string& name) {
  const std::string lower = "abcdefghijklmnopqrstuvwxyz";
  const std::string digits = "0123456789";
  const std::string punctuation = R"(!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~)";
  const std::string whitespace = " \t\n\r\v\f";
  const std::map<std::string, std::string> sets{
      {"ascii_lowercase", lower},
      {"ascii_uppercase", to_upper(lower)},
      {"ascii_letters", lower + to_upper(lower)},
      {"digits", digits},
      {"hexdigits", digits + "abcdefABCDEF"},
      {"octdigits", "01234567"},
      {"punctuation", punctuation},
      {"whitespace", whitespace},
      {"printable", digits + lower + to_upper(lower) + punctuation + whitespace}};
  return sets.contains(name) ? sets.at(name) : name;
}

/// In a term, ",," stands for the comma.
std::string password_alphabet(const Value& sets, bool is_from_term) {
  std::string alphabet;
  if (sets.is_list()) {
    for (const Value& name : sets.as_list()) alphabet += character_set(text_of(name));
  } else {
    const std::string names = text_of(sets);
    if (is_from_term && names.find(",,") != names.npos) alphabet = ",";
    for (const std::string& name : split(names, ',')) alphabet += character_set(trim(name));
  }
  std::erase_if(alphabet, [](char letter) { return letter == '"' || letter == '\''; });
  return alphabet;
}

std::string random_text(std::string_view alphabet, std::int64_t length, const Value& seed) {
  if (alphabet.empty() || length < 0) {
    throw Error(ErrorKind::invalid, "a password needs some chars, and a length of 0 or more");
  }
  check_text_size(static_cast<double>(length));
  std::u32string points;
  while (!alphabet.empty()) points += data::take_code_point(alphabet);
  ansible::PythonRandom source(seed);
  std::string text;
  for (; length > 0; --length) data::append_code_point(text, points[source.below(points.size())]);
  return text;
}

struct KeptPassword {
  std::string text;
  std::string salt;
  std::string ident;

  static KeptPassword from(std::string line) {
    line.erase(line.find_last_not_of(" \t\r\n") + 1);
    const auto cut = [&](std::string_view mark) {
      const std::size_t at = line.rfind(mark);
      std::string rest = at == line.npos ? "" : line.substr(at + mark.size());
      line = line.substr(0, at);
      return rest;
    };
    KeptPassword kept;
    if (line.find(" salt=") != line.npos) kept.ident = cut(" ident=");
    kept.salt = cut(" salt=");
    kept.text = line;
    return kept;
  }

  std::string line() const {
    return text + (salt.empty() ? "" : " salt=" + salt) + (ident.empty() ? "" : " ident=" + ident) +
           "\n";
  }
};

/// Adds what the hash needs, so that the next run gets the same one.
void prepare_for_hashing(KeptPassword& kept, const Options& options) {
  const std::string scheme = options.text("encrypt");
  const bool is_bcrypt = scheme == "bcrypt";
  if (kept.salt.empty()) {
    const int size = scheme.starts_with("sha") ? 16 : 8;
    kept.salt =
        random_text(character_set("ascii_letters") + "0123456789./", is_bcrypt ? 22 : size, {});
  }
  const std::string ident = options.text("ident");
  if (is_bcrypt && kept.ident.empty()) kept.ident = ident.empty() ? "2b" : ident;
  if (is_bcrypt && !ident.empty() && ident != kept.ident) {
    throw Error(ErrorKind::invalid, "the ident '{}' is not the stored one, '{}'", ident,
                kept.ident);
  }
}

/// So that two runs at once cannot each make a password of their own.
Descriptor lock_folder_of(const fs::path& path) {
  if (!fs::exists(path.parent_path())) make_private_folder(path.parent_path());
  return lock_exclusively(path.parent_path());
}

Value password_at(const Call& call, const fs::path& path, const Options& options,
                  const std::string& alphabet) {
  const bool is_kept = path != "/dev/null";
  if (is_kept && !fs::exists(path)) refuse_while_looking(call.templar, call.name);
  const Descriptor lock = is_kept ? lock_folder_of(path) : Descriptor();
  const bool exists = is_kept && fs::exists(path);
  KeptPassword kept =
      exists ? KeptPassword::from(call.templar.engine().options().loader.read_value(path))
             : KeptPassword{
                   .text = random_text(alphabet, options.integer("length"), options.get("seed"))};
  const std::string before = kept.line();

  Value result = kept.text;
  if (!options.text("encrypt").empty()) {
    prepare_for_hashing(kept, options);
    result = call.filter("password_hash", {kept.text, options.text("encrypt"), kept.salt},
                         {{"ident", kept.ident}});
  }
  if (!is_kept || (exists && kept.line() == before)) return result;
  if (exists && data::Vault::is_encrypted(read_file(path))) {
    throw Error(ErrorKind::invalid, "{} is a vault, so a salt cannot be added to it", path.string())
        .with_hint("add ' salt={}' to its text", kept.salt);
  }
  refuse_while_looking(call.templar, call.name);
  replace_file(fs::weakly_canonical(path), kept.line(), 0600);
  return result;
}

}  // namespace

Value password(const Call& call) {
  const Options given(call, {{"length", 20},
                             {"chars", List{"ascii_letters", "digits", ".,:-_"}},
                             {"encrypt", {}},
                             {"ident", {}},
                             {"seed", {}}});
  List passwords;
  for (const Value& term : call.positional) {
    // The path's first word may have an equals sign.
    const std::string text = term_text(call, term);
    std::string name = text.substr(0, text.find(' '));
    Options options = given;
    const std::string more = trim(options.take_from(text.substr(name.size())));
    if (!more.empty()) name += " " + more;
    if (name.empty() || !text.starts_with(name)) {
      throw Error(ErrorKind::invalid,
                  "the lookup 'password' takes a path, and then only name=value options");
    }
    if (!options.get("seed").is_none()) options.set("seed", options.text("seed"));

    const fs::path path =
        fs::absolute(call.templar.engine().options().base_folder / expand_home(name));
    const Value sets = options.get("chars");
    passwords.push_back(
        password_at(call, path, options, password_alphabet(sets, sets != given.get("chars"))));
  }
  return passwords;
}

}  // namespace drover::jinja::lookup
