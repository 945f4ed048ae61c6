#include "gnuplot.hpp"

#include <cstdio>
#include <fstream>
#include <random>

#ifdef _MSC_VER
#define popen _popen
#define pclose _pclose
#endif

namespace cli {
namespace {

constexpr const char* placeholder_start = "~~";

/// A folder of our own, which no other user can have prepared.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::random_device random;
    do {
      path = std::filesystem::temp_directory_path() / concat("ridgeline-", random(), "-", random());
    } while (!std::filesystem::create_directory(path));
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::filesystem::path path;
};

/// The command is a constant.
bool run(const char* command, const std::string& input) {
  std::FILE* pipe = popen(command, "w");  // NOLINT(bugprone-command-processor)
  if (pipe == nullptr) return false;
  std::fputs(input.c_str(), pipe);
  return pclose(pipe) == 0;
}

std::string in_single_quotes(const std::filesystem::path& path) {
  std::string quoted = "'";
  for (const char c : name_of(path)) quoted.append(c == '\'' ? 2 : 1, c);
  return quoted + "'";
}

std::string for_xml(const std::string& words) {
  std::string escaped;
  for (const char c : words) {
    escaped += c == '&' || c == '<' || c == '>' || c == '"' || c == '\'' ? concat("&#", static_cast<int>(c), ";")
                                                                         : std::string(1, c);
    // XML has neither U+FFFE nor U+FFFF, so they become U+FFFD.
    if (escaped.ends_with("\xEF\xBF\xBE") || escaped.ends_with("\xEF\xBF\xBF")) escaped.back() = '\xBD';
  }
  return escaped;
}

}  // namespace

void check_gnuplot() {
#ifdef _WIN32
  const char* command = "gnuplot --version >NUL 2>&1";
#else
  const char* command = "gnuplot --version >/dev/null 2>&1";
#endif
  if (!run(command, ""))
    throw rl::InvalidArgument("--plot needs the program gnuplot, which is not on the PATH: install it");
}

std::string Figure::text(const std::string& words) {
  constexpr std::size_t most = 48;  // characters
  const std::string shown = printable(words);
  std::size_t characters = 0;
  std::size_t end = 0;
  for (; end < shown.size() && characters < most; ++characters) {
    for (++end; end < shown.size() && continues_character(shown[end]);) ++end;
  }
  std::string placeholder = concat(placeholder_start, texts_.size());
  texts_.push_back(for_xml(shown.substr(0, end) + (end < shown.size() ? "..." : "")));
  placeholder.resize(std::max(placeholder.size(), characters), 'x');  // so that the margins leave room
  return "'" + placeholder + "~'";
}

std::string Figure::data(const Eigen::MatrixXd& rows) {
  const std::string name = concat("$data", blocks_.size());
  std::string& block = blocks_.emplace_back(name + " << END\n");
  for (Index i = 0; i < rows.rows(); ++i) {
    for (const double value : rows.row(i)) block += (std::isfinite(value) ? concat(value) : "NaN") + " ";
    block += '\n';
  }
  block += "END\n";
  return name;
}

std::string Figure::with_texts(const std::string& svg) const {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = svg.find(placeholder_start, done)) != std::string::npos;) {
    result += svg.substr(done, at - done) + texts_.at(std::stoul(svg.substr(at + 2, 10)));
    done = std::min(svg.find('~', at + 2), svg.size() - 1) + 1;
  }
  return result + svg.substr(done);
}

std::string Figure::to_svg() const {
  const ScratchFolder folder;
  const std::size_t across = panels_.size() == 4 ? 2 : std::min<std::size_t>(panels_.size(), 3);
  const std::size_t down = (panels_.size() + across - 1) / across;
  std::string script = concat("set terminal svg size ", 640 * across, ",", 540 * down,
                              " noenhanced font 'sans-serif,12' background 'white'\n", "set encoding utf8\nset output ",
                              in_single_quotes(folder.path / "figure.svg"), "\n");
  for (const std::string& block : blocks_) script += block;
  script += concat("set multiplot layout ", down, ",", across, "\n");
  for (const std::string& panel : panels_) {
    script +=
        "unset logscale\nunset arrow\nunset key\nset autoscale\nset xtics auto nomirror numeric norotate\n"
        "set ytics auto nomirror\nset y2range [-0.02:1]\n"
        "set format '%g'\nset border 3\nset grid lc rgb '#dddddd' lt 1\n" +
        panel + "\n";
  }
  std::ofstream(folder.path / "figure.gp") << script << "unset multiplot\n";
  if (!run("gnuplot --default-settings", "load " + in_single_quotes(folder.path / "figure.gp") + "\n"))
    throw rl::Error("gnuplot could not draw the plot");
  return with_texts(rl::read_file(folder.path / "figure.svg"));
}

}  // namespace cli
