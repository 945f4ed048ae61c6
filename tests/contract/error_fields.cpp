#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/ridgeline.hpp>

#include "support/test.hpp"

namespace {

/// What `run` throws.
rl::Error error_from(const std::function<void()>& run) {
  try {
    run();
  } catch (const rl::Error& error) {
    std::string joined;
    for (const rl::MessagePart& part : error.parts()) joined += part.text;
    CHECK(joined == error.what());
    return error;
  }
  throw std::logic_error("nothing was thrown");
}

rl::Error error_in_csv(const std::string& text) {
  return error_from([&] {
    static_cast<void>(
        rl::ColumnEncoder{}.fit(rl::parse_csv(text, {}, "a.csv")).transform(rl::parse_csv(text, {}, "a.csv")));
  });
}

}  // namespace

TEST_CASE("an error of a fit has its row, its column and its setting as fields") {
  MatrixXd X = MatrixXd::Identity(4, 3);
  VectorXd y = VectorXd::Ones(4);
  const rl::Error setting = error_from([&] { static_cast<void>(rl::Ridge{.lambda = -1}.fit(X, y)); });
  CHECK(setting.setting() == "lambda");
  CHECK((!setting.row() && !setting.column() && !setting.line() && setting.file().empty()));

  y[3] = 0;
  const rl::Error target = error_from([&] { static_cast<void>(rl::LinearEstimator<rl::GammaLoss>{}.fit(X, y)); });
  CHECK((target.setting() == "y" && target.row() == 3));
  const auto loss = std::ranges::find(target.parts(), "loss", &rl::MessagePart::setting);
  REQUIRE(loss != target.parts().end());
  CHECK(loss->text == "GammaLoss");

  X(2, 1) = std::nan("");
  const rl::Error entry = error_from([&] { static_cast<void>(rl::Ridge{}.fit(X, y)); });
  CHECK((entry.setting() == "X" && entry.row() == 2 && entry.column() == 1));
}

TEST_CASE("an error of a reader has its file, its line, its column and the option that helps as fields") {
  const rl::Error cell = error_in_csv("a,b\n1,2\n\n3,x\n5,6\n");
  CHECK((cell.file() == "a.csv" && cell.line() == 4 && cell.column() == 1 && cell.setting() == "impute"));
  CHECK(cell.parts().back().is_advice);

  const rl::Error width = error_in_csv("a,b\n1,2\n3,4,5\n6,7\n");
  CHECK((width.file() == "a.csv" && width.line() == 3 && width.column() == 2));
  CHECK(error_in_csv("a,b\n1,2\n3,\"4\"x\n").setting() == "quotes");
  CHECK(error_in_csv("a;b\n1,250;2\n").setting() == "decimal");

  const rl::Error extra =
      error_from([] { static_cast<void>(rl::parse_libsvm("1 1:1\n0 7:1\n", {.features = 2}, "a.svm")); });
  CHECK((extra.file() == "a.svm" && extra.line() == 2 && extra.setting() == "ignore_extra"));
  CHECK(error_from([] { static_cast<void>(rl::read_csv("absent.csv")); }).file() == "absent.csv");
}

TEST_CASE("the warning of a fit without an optimum has a part for each separating column") {
  MatrixXd X = MatrixXd::Zero(6, 3);
  X.col(0) << 1, 2, 3, 4, 5, 6;
  X(4, 1) = X(5, 2) = 1;
  const VectorXd counts = (VectorXd(6) << 2, 1, 4, 3, 0, 0).finished();
  rl::Message warning;
  const auto model =
      rl::LinearEstimator<rl::PoissonLoss>{}.fit(X, counts, {.warn = [&](const rl::Message& told) { warning = told; }});
  CHECK(model.report().status == Status::separable);
  std::vector<Index> columns;
  for (const rl::MessagePart& part : warning.parts()) {
    if (part.column) columns.push_back(*part.column);
  }
  CHECK(columns == std::vector<Index>{1, 2});
  CHECK((warning.parts().back().is_advice && warning.parts().back().setting == "lambda"));
}
