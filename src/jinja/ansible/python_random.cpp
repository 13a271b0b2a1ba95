#include "jinja/ansible/python_random.hpp"

#include <bit>
#include <cmath>
#include <cstring>

#include "base/random.hpp"
#include "jinja/ansible/hashing.hpp"

namespace drover::jinja::ansible {

namespace {

/// The Mersenne Twister's `init_by_array`, as a seed sequence.
struct TwisterKey {
  using result_type = std::uint32_t;  // NOLINT(readability-identifier-naming)

  /// A big integer, least significant word first.
  std::vector<std::uint32_t> words;

  void generate(std::uint32_t* state, const std::uint32_t* end) const {
    const auto size = static_cast<std::uint32_t>(end - state);
    const auto before = [&](std::uint32_t at) { return state[at - 1] ^ (state[at - 1] >> 30); };
    state[0] = 19650218;
    for (std::uint32_t at = 1; at < size; ++at) state[at] = (1812433253 * before(at)) + at;

    std::uint32_t position = 1;
    const auto mix = [&](std::uint32_t factor, std::uint32_t addend) {
      state[position] = (state[position] ^ (before(position) * factor)) + addend;
      if (++position < size) return;
      state[0] = state[size - 1];
      position = 1;
    };
    const auto count = static_cast<std::uint32_t>(words.size());
    for (std::uint32_t step = 0; step < std::max(size, count); ++step) {
      mix(1664525, words[step % count] + (step % count));
    }
    for (std::uint32_t step = 1; step < size; ++step) mix(1566083941, -position);
    state[0] = 0x80000000;
  }
};

/// Python's `hash`: the number modulo 2^61 - 1, with its sign.
std::uint64_t float_hash(double number) {
  if (!std::isfinite(number)) throw Error(ErrorKind::invalid, "a seed must be finite");
  constexpr int width = 61;
  constexpr std::uint64_t modulus = (std::uint64_t{1} << width) - 1;
  int exponent = 0;
  const auto digits =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(number), &exponent), 53));
  const int turn = (((exponent - 53) % width) + width) % width;
  const std::uint64_t hash = ((digits << turn) & modulus) | (digits >> (width - turn));
  if (number >= 0) return hash;
  return -(hash == 1 ? 2 : hash);
}

std::uint64_t numeric_seed(const data::Value& seed) {
  if (seed.is_real()) return float_hash(seed.as_real());
  if (seed.is_bool()) return seed.as_bool() ? 1 : 0;
  if (!seed.is_int()) {
    throw Error(ErrorKind::invalid, "a seed is a number or a string, not a {}", seed.type_name());
  }
  const auto number = static_cast<std::uint64_t>(seed.as_int());
  return seed.as_int() < 0 ? -number : number;
}

TwisterKey key_of_seed(const data::Value& seed) {
  TwisterKey key;
  if (seed.is_string()) {
    const std::string big_endian = seed.as_string() + digest_of(seed.as_string(), "sha512");
    key.words.resize((big_endian.size() + 3) / 4);
    for (std::size_t place = 0; place < big_endian.size(); ++place) {
      const std::uint32_t byte =
          static_cast<unsigned char>(big_endian[big_endian.size() - 1 - place]);
      key.words[place / 4] |= byte << (8 * (place % 4));
    }
  } else {
    const std::uint64_t number = numeric_seed(seed);
    key.words = {static_cast<std::uint32_t>(number), static_cast<std::uint32_t>(number >> 32)};
  }
  while (key.words.size() > 1 && key.words.back() == 0) key.words.pop_back();
  return key;
}

}  // namespace

PythonRandom::PythonRandom(const data::Value& seed) {
  if (seed.is_none()) return;
  TwisterKey key = key_of_seed(seed);
  twister_.emplace(key);
}

std::uint64_t PythonRandom::below(std::uint64_t limit) {
  for (;;) {
    const std::uint64_t drawn = bits(static_cast<int>(std::bit_width(limit)));
    if (drawn < limit) return drawn;
  }
}

std::uint64_t PythonRandom::bits(int count) {
  if (!twister_) {
    std::uint64_t drawn = 0;
    std::memcpy(&drawn, SecureRandom().bytes(sizeof drawn).data(), sizeof drawn);
    return drawn >> (64 - count);
  }
  const std::uint64_t low = (*twister_)();
  if (count <= 32) return low >> (32 - count);
  const std::uint64_t high = (*twister_)() >> (64 - count);
  return (high << 32) | low;
}

}  // namespace drover::jinja::ansible
