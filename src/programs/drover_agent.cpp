#include "agent/program.hpp"

int main(int argc, char** argv) {
  return drover::agent::run_program({argv, argv + argc});
}
