#pragma once

#include "data/value.hpp"

namespace drover::playbook {

/// An error that need not be the playbook's: a variable that the command line may give, or a
/// collection that is not installed.
class MissingPrerequisite : public Error {
 public:
  explicit MissingPrerequisite(Error error) : Error(std::move(error)) {}
};

/// What loading went on past, for `drover check`.
struct Fault {
  Error error;
  bool is_certain = true;  ///< False if it may not arise in a real run.
  data::Value left_out;    ///< The task or play as it was written, if that is known.
};

using Faults = std::vector<Fault>;

}  // namespace drover::playbook
