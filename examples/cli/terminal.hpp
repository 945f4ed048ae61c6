#pragma once

// What the program needs of its terminal and its command line, on POSIX and on Windows.

#include <string>
#include <vector>

namespace cli {

/// Makes the standard streams carry bytes as they are, and returns the arguments in UTF-8.
std::vector<std::string> set_up_terminal(int argc, char** argv);

/// Whether stderr is a terminal that can redraw a line.
bool can_redraw();

}  // namespace cli
