#include "play/bridge/encoding.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "data/formats.hpp"

namespace drover::play::bridge {
namespace {

using data::Dict;
using data::List;
using data::Value;

Value through_json(const Value& value) {
  return decode(data::read_json(data::write_json(encode(value))), nullptr);
}

/// Made of the very words that the tags use.
Value random_bridged_value(int depth) {
  const std::vector<Value> leaves{std::string("\0", 1), "value", "template", "pairs", 1, Value()};
  const int shape = *rc::gen::resize(100, rc::gen::inRange(0, depth > 0 ? 3 : 1));
  if (shape == 0) return leaves.at(*rc::gen::resize(100, rc::gen::inRange(0UL, leaves.size())));
  if (shape == 1) return List{random_bridged_value(depth - 1), random_bridged_value(depth - 1)};
  return Dict{{random_bridged_value(0), random_bridged_value(depth - 1)},
              {random_bridged_value(0), random_bridged_value(depth - 1)}};
}

TEST(BridgeEncoding, NoDataPassesForATag) {
  EXPECT_TRUE(rc::check([] {
    const Value value = random_bridged_value(3);
    RC_ASSERT(through_json(value) == value);
  }));
}

TEST(BridgeEncoding, OnlyATemplateComesBackAsOne) {
  EXPECT_TRUE(through_json(Value::trusted("{{ 1 }}")).is_trusted());
  const Value forged = Dict{{std::string("\0", 1), "template"}, {"value", "{{ 1 }}"}};
  EXPECT_TRUE(through_json(forged).is_dict());
}

TEST(BridgeEncoding, WhatAnOlderAnsibleWouldEvaluateIsMarkedAsText) {
  const auto is_marked = [](const Value& value) {
    return data::write_json(encode(value)).find(R"("\u0000": "text")") != std::string::npos;
  };
  EXPECT_TRUE(is_marked("{{ 1 }}"));
  EXPECT_TRUE(is_marked("#jinja2:variable_start_string:'<',variable_end_string:'>'\n< 1 >"));
  EXPECT_TRUE(is_marked(Dict{{"{{ 1 }}", 1}}));
  EXPECT_FALSE(is_marked(Dict{{"plain", "words"}}));
}

}  // namespace
}  // namespace drover::play::bridge
