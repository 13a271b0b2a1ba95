#include "jinja/ansible/tables.hpp"

namespace drover::jinja {

const Functions& ansible_filters() {
  static const Functions table = merge_tables(
      {ansible::choice_filters(), ansible::encoding_filters(), ansible::format_filters(),
       ansible::number_filters(), ansible::path_filters(), ansible::pattern_filters(),
       ansible::random_filters(), ansible::secret_filters(), ansible::sequence_filters(),
       ansible::structure_filters(), ansible::text_filters(), ansible::time_filters(),
       ansible::url_filters()});
  return table;
}

const Functions& ansible_tests() {
  static const Functions table =
      merge_tables({ansible::choice_tests(), ansible::number_tests(), ansible::path_tests(),
                    ansible::pattern_tests(), ansible::result_tests(), ansible::secret_tests(),
                    ansible::sequence_tests(), ansible::url_tests(), ansible::version_tests()});
  return table;
}

const Functions& ansible_globals() {
  static const Functions table = ansible::time_globals();
  return table;
}

}  // namespace drover::jinja
