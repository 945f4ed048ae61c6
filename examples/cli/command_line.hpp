#pragma once

// The program's commands and flags, as a user types them.

#include "flags.hpp"

namespace cli {

enum class Command {
  fit,
  predict,
  evaluate,
  to_c,
  demo,
  answered,  ///< The help or the version has been printed.
  refused,   ///< The fault in the arguments has been printed.
};

/// `arguments` lack the program's name.
Command parse_command_line(const std::vector<std::string>& arguments, Flags& flags);

}  // namespace cli
