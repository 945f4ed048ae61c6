#pragma once

// What the fuzzer does with each input. A reader may refuse it with a `ridgeline::Error`; anything else is a finding.

#include <fstream>
#include <ridgeline/engine/tables/csv_pieces.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/online/online_learner.hpp>
#include <ridgeline/online/recursive_least_squares.hpp>
#include <ridgeline/optim/adam.hpp>
#include <ridgeline/regression/ridge.hpp>

#include "support/scratch.hpp"

namespace fuzz {

namespace rl = ridgeline;

inline void expect(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// Whether `use` ran to its end.
inline bool accepts(const std::function<void()>& use) {
  try {
    use();
    return true;
  } catch (const rl::Error&) {
    return false;
  }
}

/// A file that both readers accept has the same cells whole and in pieces.
inline void compare_pieces(const std::string& bytes, const rl::Table& whole) {
  static const test::Scratch folder;
  std::ofstream(folder.path / "table", std::ios::binary) << bytes;
  const std::string name = whole.names().back();
  rl::Names cells;
  const bool accepted = accepts([&] {
    const rl::detail::CsvPieces pieces(folder.path / "table", {}, {.bytes = 8 + std::ssize(bytes) % 32});
    pieces.for_each([&](const rl::Table& some) {
      for (const std::string& cell : some.text(name)) cells.push_back(cell);
    });
  });
  if (accepted && whole.names().size() > 1) expect(cells == whole.text(name), "the pieces differ from the whole");
}

inline void csv(const std::string& bytes) {
  accepts([&] {
    const rl::Table table = rl::parse_csv(bytes);
    compare_pieces(bytes, table);
    rl::ColumnEncoder encoder{.impute = bytes.size() % 2 == 0};
    if (bytes.size() % 3 == 0) encoder = encoder.under_penalty();
    if (bytes.size() % 5 < 2) encoder.interactions = {{table.names().front(), table.names().back()}};
    const rl::ColumnMap map = encoder.fit(table, {.warn = [](std::string_view) {}});
    expect(map.transform(table).allFinite(), "a feature is not finite");
    expect(rl::MixedMap(map).transform(table).cols() == map.outputs(), "the two encoders differ");
  });
}

inline void libsvm(const std::string& bytes) {
  for (const rl::LibsvmOptions& options :
       {rl::LibsvmOptions{}, rl::LibsvmOptions{.features = 5, .ignore_extra = true}}) {
    accepts([&] {
      const rl::LibsvmData data = rl::parse_libsvm(bytes, options);
      expect(data.X.rows() == data.y.size() && data.y.allFinite(), "the labels do not suit X");
      for (Eigen::Index i = 0; i < data.X.rows(); ++i) {
        Eigen::Index last = -1;
        for (decltype(data.X)::InnerIterator entry(data.X, i); entry; ++entry) {
          expect(entry.col() > last && entry.col() < data.X.cols() && std::isfinite(entry.value()),
                 "an entry is out of place");
          last = entry.col();
        }
      }
    });
  }
}

/// Loads the file as each kind of learner, and gives `use` those that it is.
void for_learners_in(const std::string& bytes, const auto& use) {
  const auto as_each = [&]<class... Learners>() { (accepts([&] { use(rl::parse_model<Learners>(bytes)); }), ...); };
  if (bytes.find("recursive_least_squares") != std::string::npos)
    as_each.template operator()<rl::RecursiveLeastSquares<4>, rl::RecursiveLeastSquares<Eigen::Dynamic, float>>();
  if (bytes.find("online_learner") == std::string::npos) return;
  using rl::OnlineLearner;
  as_each.template
  operator()<OnlineLearner<rl::Ridge<>>, OnlineLearner<rl::LogisticRegression<>>,
             OnlineLearner<rl::LogisticRegression<rl::SGD>>, OnlineLearner<rl::LogisticRegression<rl::AdaGrad>>,
             OnlineLearner<rl::LogisticRegression<rl::Adam>>, OnlineLearner<rl::Perceptron>,
             OnlineLearner<rl::MultinomialNaiveBayes>, OnlineLearner<rl::LinearDiscriminant>,
             OnlineLearner<rl::BayesianLogisticRegression<>>>();
}

inline void load_as_each(const std::string& bytes) {
  accepts([&] { static_cast<void>(rl::parse_model(bytes)); });
  for_learners_in(bytes, [](const auto& /*learner*/) {});
}

inline void model(const std::string& bytes) {
  for_learners_in(bytes, [](auto learner) {
    const Eigen::MatrixXd X = Eigen::MatrixXd::Identity(2, learner.inputs() > 0 ? learner.inputs() : 2);
    for (int step = 0; step < 20; ++step) learner.update_one(X.row(step % 2), step % 2);
    static_cast<void>(learner.predict_one(X.row(0)));
    static_cast<void>(rl::to_json(learner.model()));
  });
  rl::AnyModel any;
  if (!accepts([&] { any = rl::parse_model(bytes); })) return;
  expect(accepts([&] { static_cast<void>(rl::parse_model(rl::to_json(any))); }),
         "a loaded model cannot be saved and loaded");
  const auto predict = [&](const auto& X) {
    accepts([&] { expect(any.predict_outputs(X).allFinite(), "a prediction is not finite"); });
    accepts([&] { expect(any.predict_proba(X).allFinite(), "a probability is not finite"); });
    accepts([&] { expect(any.predict_marginal(X).variance.allFinite(), "a variance is not finite"); });
    accepts([&] { static_cast<void>(any.predict_labels(X)); });
  };
  if (any.inputs() <= 1000) predict(Eigen::MatrixXd::Identity(2, any.inputs()).eval());
  predict(rl::Names{"some words", ""});
  static const rl::Table table = rl::parse_csv("a,b,kind,x\n1,2,u,3\n");
  predict(table);
}

inline const std::map<std::string, void (*)(const std::string&)> readers{
    {"csv", csv}, {"libsvm", libsvm}, {"model", model}};

}  // namespace fuzz
