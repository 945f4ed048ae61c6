#include "outputs.hpp"

#include <fstream>
#include <iostream>
#include <ridgeline/io/whole_file.hpp>

#include "status_line.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

/// Whether it is written into, as a device is, and not replaced.
bool is_stream(const std::string& name) {
  std::error_code absent;
  return is_standard_output(name) || name == "/dev/stderr" || name.starts_with("/dev/fd/") ||
         name.starts_with("/proc/self/fd/") || std::filesystem::is_other(path_of(name), absent);
}

/// A slip of the hand must not replace data. Without their spaces, files of that `kind` start with `opening`, and have
/// the `mark` soon after.
void check_replaces_own_kind(const char* flag, const std::string& name, const char* kind, char opening,
                             std::string_view mark) {
  std::error_code absent;
  if (is_stream(name) || !std::filesystem::is_regular_file(path_of(name), absent) ||
      std::filesystem::is_empty(path_of(name), absent))
    return;
  std::string top(std::size_t{1} << 16U, '\0');
  std::ifstream(path_of(name), std::ios::binary).read(top.data(), std::ssize(top));
  std::erase_if(top, [](unsigned char c) { return c <= ' ' || c >= 0x80; });  // so any encoding will do
  if (top.starts_with(opening) && top.find(mark) != std::string::npos) return;
  throw rl::InvalidArgument(
      concat(flag, " would replace ", in_quotes(name), ", which is not ", kind, ": remove it first"));
}

}  // namespace

bool is_standard_output(const std::string& name) {
  return contains({"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"}, name);
}

void check_outputs(const Flags& flags) {
  for (const auto& [flag, name] : {std::pair("--output", flags.model_file), std::pair("--plot", flags.plot)}) {
    if (name.empty() || name == "-") continue;
    if (std::error_code absent; std::filesystem::equivalent(path_of(flags.file), path_of(name), absent))
      throw rl::InvalidArgument(concat(flag, " would overwrite the data"));
    rl::check_writable(path_of(name));
  }
  check_replaces_own_kind("--output", flags.model_file, "a model file", '{', R"("format":"ridgeline")");
  check_replaces_own_kind("--plot", flags.plot, "a picture", '<', "<svg");
  if (flags.plot.empty()) return;
  const bool is_svg = is_stream(flags.plot) || comparable_form(name_of(path_of(flags.plot).extension())) == ".svg";
  std::error_code unknown;
  const auto whole = [&](const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path_of(name), unknown), unknown);
  };
  if (!is_svg || (is_standard_output(flags.plot) && is_standard_output(flags.model_file)) ||
      (!is_stream(flags.plot) && whole(flags.plot) == whole(flags.model_file)))
    throw rl::InvalidArgument("--plot needs a file of its own, whose name ends in .svg");
}

void check_header_file(const std::string& name) {
  if (name != "-") rl::check_writable(path_of(name));
  check_replaces_own_kind("--output", name, "an exported header", '/', "exportedbyRidgeline");
}

void write_output(const std::string& name, const std::string& text) {
  if (!is_stream(name)) return without_interruption([&] { rl::write_file(path_of(name), text); });
  status_line().clear();
  if (name == "-") {
    std::cout << without_controls(text);
  } else {
    rl::write_file(path_of(name), without_controls(text));
  }
}

}  // namespace cli
