#include "fuzz/readers.hpp"
#include "support/allocations.hpp"
#include "support/test.hpp"

TEST_CASE("a size that a model file declares allocates nothing") {
  SKIP_UNLESS(test::allocations_in([] {}), "a way to watch malloc");
  for (const auto& file : std::filesystem::recursive_directory_iterator(test::source_file("tests/data/models"))) {
    if (!file.is_regular_file()) continue;
    const std::string text = rl::read_file(file.path());
    fuzz::load_as_each(text);  // the first use of threads allocates, whatever the file
    // Each whole number in turn.
    for (std::size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string::npos;) {
      const std::size_t first = std::exchange(at, text.find_first_not_of("+-.0123456789e", at));
      if (text.find_first_not_of("0123456789", first) != at) continue;
      for (const char* size : {"900", "20000000"}) {
        const std::string changed = std::string(text).replace(first, at - first, size);
        const auto taken = test::allocations_in([&] { fuzz::load_as_each(changed); });
        CAPTURE(file.path(), size, text.substr(0, at).substr(at - std::min<std::size_t>(at, 40)));
        CHECK((taken && taken->peak_bytes < 100 * changed.size() + 200'000));
      }
    }
  }
}

TEST_CASE("a Gaussian process in a file without its factor is factored when it is first used") {
  const auto file_of = [](const VectorXd& x, const VectorXd& y) {
    std::string rows;
    std::string residuals;
    for (Index i = 0; i < x.size(); ++i) {
      rows += rl::detail::concat(i > 0 ? ",[" : "[", x[i], "]");
      residuals += rl::detail::concat(i > 0 ? "," : "", y[i]);
    }
    return R"({"format": "ridgeline", "version": 1, "model": {"type": "gaussian_process", "noise": 0.5,
               "kernel": {"type": "gaussian", "length_scale": 1, "variance": 1}, "samples": {"rows": [)" +
           rows + R"(]}, "residuals": [)" + residuals + "]}}";
  };
  const rl::AnyModel one_row = rl::parse_model(file_of(VectorXd{{0}}, VectorXd{{3}}));
  CHECK(test::error(one_row.predict_one(std::array{1.0}), std::exp(-0.5) * 3 / 1.5) < 1e-15);
  CHECK(one_row.report().status == Status::converged);

  const std::string text = file_of(VectorXd::LinSpaced(5000, 1, 5000), VectorXd::Ones(5000));
  const auto taken = test::allocations_in([&] { CHECK(rl::parse_model(text).inputs() == 1); });
  if (taken) CHECK(taken->peak_bytes < 100 * text.size());  // the factor takes 200 MB
}
