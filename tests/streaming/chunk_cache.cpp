#include <sys/resource.h>

#include <csignal>
#include <ridgeline/ridgeline.hpp>
#include <ridgeline/streaming/chunks.hpp>

#include "support/in_chunks.hpp"
#include "support/scratch.hpp"

namespace chunk_cache {

using namespace test;

/// While it lives, no file can grow past a few bytes, as on a full disk.
struct FullDisk {
  FullDisk() {
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tiny{1000, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tiny);
  }
  FullDisk(const FullDisk&) = delete;
  FullDisk& operator=(const FullDisk&) = delete;
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
  }

  rlimit before{};
  void (*handler)(int) = std::signal(SIGXFSZ, SIG_IGN);
};

TEST_CASE("rows that are costly to read are read once, or on every pass if the disk is full") {
  const bool is_sparse = GENERATE(false, true);
  const Data data = binary_data(600, 5, 1, 0.6);
  VectorXd weights = uniform(600, 0.5, 2, 2);
  weights.segment(190, 120).setZero();
  int readings = 0;
  const rl::Chunks<> rows(
      [&](const auto& add) {
        ++readings;
        for (Index first = 0; first < 600; first += 100) {
          const MatrixXd X = data.X.middleRows(first, 100);
          const VectorXd y = data.y.segment(first, 100);
          const rl::UpdateOptions own{.weights = weights.segment(first, 100)};
          is_sparse ? add(Csr(X.sparseView()), y, own) : add(X, y, own);
        }
      },
      {.cache = true});
  const rl::LogisticRegression estimator{.lambda = 0.01};
  const auto in_memory = estimator.fit(data.X, data.y, {.weights = weights});
  check_same(estimator.fit(rows), in_memory, 1e-6);
  CHECK(readings == 1);

  const auto uncached = [&] {
    const FullDisk full;
    return estimator.fit(rows);
  }();
  check_same(uncached, in_memory, 1e-6);
  CHECK(readings > 5);

  // The copy goes where TMPDIR says, so there is none if that is no folder.
  const char* folder = std::getenv("TMPDIR");
  const std::string before = folder != nullptr ? folder : "";
  const Scratch scratch;
  for (const bool exists : {true, false}) {
    setenv("TMPDIR", (exists ? scratch.path : scratch.path / "absent").c_str(), 1);
    readings = 0;
    check_same(estimator.fit(rows), in_memory, 1e-6);
    CHECK((readings == 1) == exists);
    CHECK(std::filesystem::is_empty(scratch.path));
  }
  folder != nullptr ? setenv("TMPDIR", before.c_str(), 1) : unsetenv("TMPDIR");
}

}  // namespace chunk_cache
