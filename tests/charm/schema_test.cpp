#include "charm/schema.hpp"

#include "support/expect.hpp"

namespace drover::charm {
namespace {

/// A schema with a value that it takes and one that it refuses, all in JSON.
struct SchemaCase {
  std::string schema;
  std::string taken;
  std::string refused;
};

void check_json(const std::string& schema, const std::string& value) {
  check_against_schema(parse_json(schema).as_object(), parse_json(value), "p");
}

void expect_verdicts(const std::vector<SchemaCase>& cases) {
  for (const SchemaCase& each : cases) {
    SCOPED_TRACE(each.schema);
    EXPECT_NO_THROW(check_json(each.schema, each.taken));
    const Error error = test::error_of([&] { check_json(each.schema, each.refused); });
    EXPECT_EQ(error.kind(), ErrorKind::invalid);
    EXPECT_THAT(error.message(), testing::HasSubstr("parameter 'p"));
  }
}

TEST(Schema, ChecksTypesAndChoices) {
  expect_verdicts({{R"({"type": "string"})", R"("1")", "1"},
                   {R"({"type": "integer"})", "2", "2.5"},
                   {R"({"type": "number"})", "2", "true"},
                   {R"({"type": "boolean"})", "false", R"("false")"},
                   {R"({"type": "array"})", "[]", "{}"},
                   {R"({"type": "object"})", "{}", "[]"},
                   {R"({"type": ["string", "null"]})", "null", "0"},
                   {R"({"enum": ["gz", 1]})", "1", R"("1")"}});
}

TEST(Schema, ChecksNumbers) {
  expect_verdicts({{R"({"minimum": 1})", "1", "0.5"},
                   {R"({"maximum": 1})", "1", "2"},
                   {R"({"minimum": 1, "exclusiveMinimum": true})", "1.5", "1"},
                   {R"({"exclusiveMaximum": 1})", "0", "1"},
                   {R"({"multipleOf": 0.1})", "0.3", "0.35"}});
}

TEST(Schema, ChecksTextByItsCharacters) {
  expect_verdicts({{R"({"minLength": 2})", R"("ab")", R"("é")"},
                   {R"({"maxLength": 1})", R"("é")", R"("ab")"},
                   {R"({"pattern": "b+"})", R"("abc")", R"("ac")"},
                   {R"({"pattern": "^a$"})", R"("a")", R"("a\nb")"}});
}

TEST(Schema, ChecksListsAndObjects) {
  expect_verdicts({{R"({"items": {"type": "integer"}})", "[1, 2]", R"([1, "2"])"},
                   {R"({"minItems": 1})", "[1]", "[]"},
                   {R"({"uniqueItems": true})", "[1, 2]", "[1, 1]"},
                   {R"({"maxProperties": 1})", R"({"a": 1})", R"({"a": 1, "b": 2})"},
                   {R"({"required": ["a"]})", R"({"a": 1})", R"({"b": 1})"},
                   {R"({"additionalProperties": {"minimum": 1}})", R"({"a": 1})", R"({"a": 0})"}});
}

TEST(Schema, ChecksAlternatives) {
  expect_verdicts({{R"({"allOf": [{"minimum": 1}, {"maximum": 2}]})", "2", "3"},
                   {R"({"anyOf": [{"maximum": 1}, {"minimum": 3}]})", "3", "2"},
                   {R"({"oneOf": [{"maximum": 2}, {"minimum": 2}]})", "1", "2"},
                   {R"({"not": {"type": "string"}})", "1", R"("a")"}});
}

TEST(Schema, NeverQuotesAValue) {
  for (const char* schema : {R"({"type": "integer"})", R"({"enum": ["a"]})", R"({"maxLength": 1})",
                             R"({"pattern": "^a"})", R"({"not": {}})"}) {
    EXPECT_THAT(test::error_of([&] { check_json(schema, R"("hunter2")"); }).render(),
                testing::Not(testing::HasSubstr("hunter2")));
  }
}

TEST(Schema, SaysWhatItCannotCheckRatherThanPassIt) {
  for (const char* schema : {R"({"$ref": "#/a"})", R"({"not": {"patternProperties": {}}})",
                             R"({"pattern": "[a"})", R"({"not": {"pattern": "[a"}})"}) {
    EXPECT_EQ(test::error_of([&] { check_json(schema, R"("a")"); }).kind(),
              ErrorKind::not_supported)
        << schema;
  }
}

}  // namespace
}  // namespace drover::charm
