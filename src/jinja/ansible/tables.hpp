#pragma once

// Ansible's own filters and tests, by subject. Short error messages are worded as in Ansible,
// because playbooks match on them.

#include "jinja/functions.hpp"

namespace drover::jinja::ansible {

Functions choice_filters();
Functions encoding_filters();
Functions format_filters();
Functions number_filters();
Functions path_filters();
Functions pattern_filters();
Functions random_filters();
Functions secret_filters();
Functions sequence_filters();
Functions structure_filters();
Functions text_filters();
Functions time_filters();
Functions url_filters();

Functions choice_tests();
Functions number_tests();
Functions path_tests();
Functions pattern_tests();
Functions result_tests();
Functions secret_tests();
Functions sequence_tests();
Functions url_tests();
Functions version_tests();

Functions time_globals();

}  // namespace drover::jinja::ansible
