// The `ridgeline` program: it runs one command, and turns the outcome into an exit code.

#include <iostream>

#include "command_line.hpp"
#include "program.hpp"
#include "terminal.hpp"

namespace {

int run_command(cli::Command command, const cli::Flags& flags) {
  using enum cli::Command;
  switch (command) {
    case fit: return cli::run_fit(flags);
    case predict: return cli::run_predict(flags);
    case evaluate: return cli::run_evaluate(flags);
    case to_c: return cli::run_export(flags);
    case demo: return cli::run_demo();
    case answered: return 0;
    case refused: break;
  }
  return 1;
}

/// The exit code, which is 1 if any output was lost.
int after_output(int code) {
  if (std::cout.flush() && std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return code;
  cli::note("the output could not be written");
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments = cli::set_up_terminal(argc, argv);
  cli::Flags flags;
  try {
    return after_output(run_command(cli::parse_command_line(arguments, flags), flags));
  } catch (const rl::Error& error) {
    cli::note(cli::worded(error.parts(), flags));
    return 1;
  } catch (const std::bad_alloc&) {
    cli::note("there is not enough memory for this job: use fewer rows, features or classes, or fit with --stream");
    return 1;
  } catch (const std::exception& error) {
    cli::note(error.what());
    return 1;
  }
}
