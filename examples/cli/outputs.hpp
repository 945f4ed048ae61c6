#pragma once

// The files that the program writes.

#include "flags.hpp"

namespace cli {

/// Refuses an --output or a --plot that cannot be written, or that would replace a file of another kind.
void check_outputs(const Flags& flags);

/// The same for the --output of `export`.
void check_header_file(const std::string& name);

/// Whether it is `-`, or `/dev/stdout` by any of its names.
bool is_standard_output(const std::string& name);

/// Ctrl-C waits until a file is whole.
void write_output(const std::string& name, const std::string& text);

}  // namespace cli
