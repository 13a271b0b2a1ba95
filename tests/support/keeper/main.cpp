// Stands in for `drover` as the keeper program of tests that open a provider themselves.

#include "provider/internal_command.hpp"

int main(int argc, char** argv) {
  return drover::provider::run_internal_command({argv, argv + argc}).value_or(2);
}
