// Seeded values, through each writer and back through its reader.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "base/text.hpp"
#include "data/formats.hpp"
#include "data/packing.hpp"
#include "data/python.hpp"
#include "data/regex.hpp"
#include "data/vault.hpp"

namespace drover::data {
namespace {

class RoundTrip : public ::testing::Test {
 protected:
  static constexpr int rounds = 500;

  std::size_t below(std::size_t limit) { return random_() % limit; }

  /// Made of what some format would take for something else.
  std::string any_text() {
    static const std::vector<std::string> pieces = split(
        "a|yes|~|1|0|.|e+3|:| "
        "|\n|\r|\t|'|\"|\\|#|-|[|{|,|&|*|!|<<|=|2020-01-02|é|😀|\u0085|\u2028|\x01|\xFF",
        '|');
    std::string text;
    for (std::size_t left = below(5); left > 0; --left) text += pieces[below(pieces.size())];
    return text;
  }

  Value any_value(int depth = 3) {
    switch (below(depth == 0 ? 5 : 8)) {
      case 0:
        return below(3) == 0 ? Value() : Value(below(2) == 0);
      case 1:
        return static_cast<std::int64_t>(random_()) / (std::int64_t{1} << below(63));
      case 2: {
        const auto number = std::bit_cast<double>(random_());
        return std::isfinite(number) ? number : 1.0;
      }
      case 5: {
        List items(below(4));
        for (Value& item : items) item = any_value(depth - 1);
        return items;
      }
      case 6:
      case 7: {
        Dict entries;
        for (std::size_t left = below(12); left > 0; --left) {
          const std::string key = any_text();
          entries.set(key, any_value(depth - 1));
        }
        return entries;
      }
      default:
        return any_text();
    }
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(RoundTrip, KeepsEveryValue) {
  for (int round = 0; round < rounds; ++round) {
    const Value value = any_value();
    const std::string printed = to_repr(value);
    ASSERT_EQ(to_repr(unpack(pack(value))), printed);
    ASSERT_EQ(to_repr(parse_literal(printed).value_or("no literal")), printed);
    ASSERT_EQ(to_repr(read_json(write_json(value, {.ascii_only = round % 2 == 0}))), printed);
    ASSERT_EQ(to_repr(read_yaml(write_yaml(value, {.width = 20, .sort_keys = false}))), printed);
  }
}

TEST_F(RoundTrip, KeepsEveryWord) {
  for (int round = 0; round < rounds; ++round) {
    const std::string word = any_text();
    ASSERT_EQ(split_like_shell(quote_like_shell(word), true), std::vector{word});
    ASSERT_TRUE(Regex(Regex::escape(word)).full_match(word).has_value()) << to_repr(word);
  }
}

TEST_F(RoundTrip, KeepsASecretOfAnyLength) {
  const Vault vault(std::vector<VaultSecret>{{"default", "pw"}});
  for (const std::size_t length : {0, 1, 15, 16, 17, 1000}) {
    std::string plain;
    while (plain.size() < length) plain += static_cast<char>(below(256));
    EXPECT_EQ(vault.decrypt(Vault::encrypt(plain, vault.secrets().front())), plain);
  }
}

TEST_F(RoundTrip, RefusesADamagedMessageOrReadsAValue) {
  for (int round = 0; round < rounds; ++round) {
    std::string bytes = pack(any_value());
    EXPECT_THROW(unpack(bytes.substr(0, below(bytes.size()))), Error);
    EXPECT_THROW(unpack(bytes + "x"), Error);
    const std::size_t position = below(bytes.size());
    bytes[position] = static_cast<char>(below(256));
    try {
      unpack(bytes);
    } catch (const Error& error) {
      ASSERT_EQ(error.kind(), ErrorKind::invalid);
    }
  }
}

TEST_F(RoundTrip, KeepsADictInStepWithAPlainList) {
  Dict dict;
  std::vector<std::pair<Value, Value>> plain;
  for (int round = 0; round < rounds; ++round) {
    const Value key = below(2) == 0 ? Value(below(20)) : Value(std::to_string(below(20)));
    const auto known = std::ranges::find(plain, key, &Dict::Entry::first);
    ASSERT_EQ(dict.find_key(key) != nullptr, known != plain.end());
    if (below(3) == 0) {
      ASSERT_EQ(dict.erase(key), known != plain.end());
      if (known != plain.end()) plain.erase(known);
    } else {
      dict.set(key, round);
      (known == plain.end() ? plain.emplace_back() : *known) = {key, round};
    }
    ASSERT_TRUE(std::ranges::equal(dict, plain));
  }
}

}  // namespace
}  // namespace drover::data
