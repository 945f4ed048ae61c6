#pragma once

#include <cstdio>
#include <random>
#include <ridgeline/engine/files/files.hpp>

namespace ridgeline::detail {

/// Where bytes that are written to a path must go: to a file that is replaced as a whole, or into a device, a pipe or
/// one of this process's open files.
class Destination {
  using Path = std::filesystem::path;

 public:
  explicit Destination(const Path& path) : path_(path), end_(path) {
    constexpr int most_links = 40;  // as Linux allows
    std::error_code ignored;
    for (int links = 0; !names_descriptor() && std::filesystem::is_symlink(end_, ignored); ++links) {
      if (links == most_links) fail(std::make_error_code(std::errc::too_many_symbolic_link_levels).message());
      end_ = end_.parent_path() / std::filesystem::read_symlink(end_);
    }
    old_ = std::filesystem::status(end_, ignored);
  }

  void check() const {
    using std::filesystem::perms;
    if (names_descriptor()) return;
    if (is_directory(old_)) fail("it is a folder");
    // The superuser may write to any file, but one that is marked so is not meant to change.
    if (is_regular_file(old_) &&
        (old_.permissions() & (perms::owner_write | perms::group_write | perms::others_write)) == perms::none)
      fail("it is read-only");
    if (exists(old_) && system::test_write_access(end_) != 0) fail(last_error().message());
    if (is_other(old_)) return;
    if (std::error_code ignored; !std::filesystem::is_directory(folder(), ignored)) fail("its folder does not exist");
    if (system::test_write_access(folder()) != 0) fail("its folder is read-only");
  }

  void write(std::string_view bytes) const {
    check();
    if (!names_descriptor() && !is_other(old_)) return replace(bytes);
    std::fflush(stdout);  // it may be the same file
    const int file =
        names_descriptor()
            ? system::copy_descriptor(static_cast<int>(std::strtol(name_of_path(end_.filename()).c_str(), nullptr, 10)))
            : system::open_to_write(end_, false);
    if (const std::error_code error = file < 0 ? last_error() : write_and_close(file, bytes, false))
      fail(error.message());
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(compose("cannot write ", at_file(name_of_path(path_)), ": ", cause).parts());
  }

  static std::error_code last_error() { return {errno, std::generic_category()}; }

  [[nodiscard]] Path folder() const { return end_.has_parent_path() ? end_.parent_path() : "."; }

  /// As `/dev/fd/1` does, which is where `/dev/stdout` leads.
  [[nodiscard]] bool names_descriptor() const {
    const std::string name = name_of_path(end_.filename());
    std::error_code absent;
    return !name.empty() && name.find_first_not_of("0123456789") == std::string::npos &&
           std::filesystem::equivalent(folder(), "/dev/fd", absent);
  }

  static std::error_code write_and_close(int file, std::string_view bytes, bool syncs) {
    std::error_code error;
    while (!error && !bytes.empty()) {
      const std::ptrdiff_t done = system::write_some(file, bytes);
      if (done < 0 && errno != EINTR) error = last_error();
      if (done > 0) bytes.remove_prefix(static_cast<std::size_t>(done));
    }
    if (!error && syncs && system::sync_file(file) != 0) error = last_error();
    if (system::close_file(file) != 0 && !error) error = last_error();
    return error;
  }

  /// Writes beside the file, and renames once all is on the disk, so a failure leaves what was there.
  void replace(std::string_view bytes) const {
    std::random_device random;
    const Path draft = folder() / concat(".ridgeline-", random(), "-", random());
    const int file = system::open_to_write(draft, true);
    if (file < 0) fail(last_error().message());
    std::error_code ignored;
    const bool keeps_owner = !exists(old_) || system::take_owner(file, end_) == 0;
    if (exists(old_)) std::filesystem::permissions(draft, old_.permissions(), ignored);
    std::error_code error = write_and_close(file, bytes, true);
    if (!error && !keeps_owner) return overwrite(bytes, draft);
    if (!error) std::filesystem::rename(draft, end_, error);
    if (error) std::filesystem::remove(draft, ignored);
    if (!error && system::sync_folder(folder()) != 0) error = last_error();
    if (error) fail(error.message());
  }

  /// Only the superuser can give a file away, so another user's file is written in place. The draft stays until then.
  void overwrite(std::string_view bytes, const Path& draft) const {
    const int file = system::open_to_write(end_, false);
    std::error_code error = file < 0 ? last_error() : write_and_close(file, bytes, true);
    if (!error) std::filesystem::resize_file(end_, bytes.size(), error);
    if (error) fail(concat(error.message(), "; its new contents are in ", name_of_path(draft)));
    std::filesystem::remove(draft, error);
  }

  Path path_;
  Path end_;  // of any chain of symbolic links, whether or not a file is there yet
  std::filesystem::file_status old_;
};

}  // namespace ridgeline::detail
