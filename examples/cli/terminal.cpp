#include "terminal.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <string_view>

namespace {

std::atomic<bool> has_status_line = false;
std::atomic<bool> puts_off_interruption = false;
std::atomic<int> pending_signal = 0;

/// A fit holds nothing but memory and unnamed files, so it can end at once, wherever it is. It ends by the signal
/// itself, since a shell goes on with its loop after any exit code.
void on_interruption(int signal) {
  pending_signal = signal;
  if (puts_off_interruption) return;
  const std::string_view text = has_status_line ? "\r\033[Kridgeline: interrupted\n" : "ridgeline: interrupted\n";
#ifdef _WIN32
  _write(2, text.data(), static_cast<unsigned>(text.size()));
#else
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text.data(), text.size());
#endif
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void catch_interruption() {
  has_status_line = cli::can_redraw();
  for (const int signal : {SIGINT, SIGTERM}) {
    // A shell's background job is meant to ignore it.
    if (std::signal(signal, on_interruption) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
#ifdef SIGXFSZ
  std::signal(SIGXFSZ, SIG_IGN);  // A write past a limit then fails like any other.
#endif
}

}  // namespace

void cli::without_interruption(const std::function<void()>& work) {
  puts_off_interruption = true;
  work();
  puts_off_interruption = false;
  if (pending_signal != 0) on_interruption(pending_signal);
}

#ifdef _WIN32
#include <fcntl.h>
#include <windows.h>

#include <filesystem>

std::vector<std::string> cli::set_up_terminal(int /*argc*/, char** /*argv*/) {
  catch_interruption();
  _setmode(_fileno(stdin), _O_BINARY);
  _setmode(_fileno(stdout), _O_BINARY);
  SetConsoleOutputCP(CP_UTF8);
  // Those of `main` have lost every character that the system's code page lacks.
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int i = 1; i < count; ++i) {
    const std::u8string text = std::filesystem::path(wide[i]).u8string();
    arguments.emplace_back(text.begin(), text.end());
  }
  LocalFree(wide);
  return arguments;
}

bool cli::can_redraw() {
  HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) != 0 && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) != 0;
}

std::string cli::comparable_form(const std::string& text) {
  const std::wstring wide = std::filesystem::path(std::u8string(text.begin(), text.end())).wstring();
  constexpr std::size_t most_growth = 18;  // of one character under NFKC
  std::wstring normal(most_growth * wide.size() + 1, L'\0');
  const int size = NormalizeString(NormalizationKC, wide.data(), static_cast<int>(wide.size()), normal.data(),
                                   static_cast<int>(normal.size()));
  if (size <= 0) return text;
  normal.resize(size);
  CharLowerBuffW(normal.data(), size);
  const std::u8string result = std::filesystem::path(normal).u8string();
  return {result.begin(), result.end()};
}
#else
#include <utf8proc.h>

std::vector<std::string> cli::set_up_terminal(int argc, char** argv) {
  catch_interruption();
  return {argv + (argc > 0 ? 1 : 0), argv + argc};
}

bool cli::can_redraw() { return isatty(STDERR_FILENO) != 0; }

std::string cli::comparable_form(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> form(
      utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), std::free);
  return form ? reinterpret_cast<const char*>(form.get()) : text;
}
#endif
