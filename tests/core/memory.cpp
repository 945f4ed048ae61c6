#include <fstream>
#include <ridgeline/engine/memory.hpp>

#include "support/scratch.hpp"
#include "support/test.hpp"

TEST_CASE("a matrix too large for memory is refused by its size") {
  CHECK_NOTHROW(rl::detail::check_memory("the Gram matrix", 4000, 4000));
  CHECK_REJECTS(rl::detail::check_memory("the Gram matrix", 5000000, 5000000),
                "the Gram matrix is 5000000 x 5000000 and needs 200000.0 GB");
}

TEST_CASE("the memory limit is the least of a control group's and all its parents'") {
  const test::Scratch root;
  const auto write = [&](const std::string& name, const char* text) {
    std::filesystem::create_directories((root.path / name).parent_path());
    std::ofstream(root.path / name) << text;
  };
  const auto limit_for = [&](const char* membership) {
    write("membership", membership);
    return rl::detail::control_group_limit(root.path / "membership", root.path);
  };
  write("jobs/memory.max", "5000\n");
  write("jobs/one/memory.max", "max\n");
  write("jobs/one/step/memory.max", "9000\n");
  write("memory/jobs/memory.limit_in_bytes", "7000\n");
  CHECK(limit_for("0::/jobs/one/step\n") == 5000);
  CHECK(limit_for("5:cpu:/other\n4:memory:/jobs/one\n") == 7000);
  CHECK(limit_for("0::/\n") == test::inf);

  const auto cores_for = [&](const char* membership) {
    write("membership", membership);
    return rl::detail::control_group_cores(root.path / "membership", root.path);
  };
  write("jobs/cpu.max", "250000 100000\n");
  write("jobs/one/cpu.max", "max 100000\n");
  write("cpu/jobs/cpu.cfs_quota_us", "50000\n");
  write("cpu/jobs/cpu.cfs_period_us", "100000\n");
  write("cpu/cpu.cfs_quota_us", "-1\n");
  write("cpu/cpu.cfs_period_us", "100000\n");
  CHECK(cores_for("0::/jobs/one\n") == 2.5);
  CHECK(cores_for("3:cpu,cpuacct:/jobs\n") == 0.5);
  CHECK(cores_for("5:cpuset:/jobs\n3:cpu,cpuacct:/\n") == test::inf);
}
