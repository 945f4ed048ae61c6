#pragma once

// What the program needs of its system, on POSIX and on Windows.

#include <functional>
#include <string>
#include <vector>

namespace cli {

/// Makes the standard streams carry bytes as they are, and returns the arguments in UTF-8. From then on, Ctrl-C clears
/// the status line and ends the program by its signal.
std::vector<std::string> set_up_terminal(int argc, char** argv);

/// Runs `work` with Ctrl-C put off until its end, so that it leaves no partial file.
void without_interruption(const std::function<void()>& work);

/// Whether stderr is a terminal that can redraw a line.
bool can_redraw();

/// The same text for all that differ only in letter case or in Unicode form: composed or not, full width or not.
std::string comparable_form(const std::string& text);

}  // namespace cli
