// The command `export`.

#include "outputs.hpp"
#include "program.hpp"

namespace cli {

int run_export(const Flags& flags) {
  const std::string destination = flags.header_file.empty() ? "-" : flags.header_file;
  check_header_file(destination);
  write_output(destination,
               rl::to_c(rl::load_any(path_of(flags.model_file)), {.name = flags.c_name, .use_float = flags.use_float}));
  return 0;
}

}  // namespace cli
