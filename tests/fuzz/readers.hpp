#pragma once

// What the fuzzer does with each input. A reader may refuse it with a `ridgeline::Error`; anything else is a finding.

#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/libsvm.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/io/tables/csv_pieces.hpp>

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
    // The pieces guess the encoding from less of the file, so both are told.
    const rl::CsvOptions options{.encoding = rl::detail::guess_encoding(bytes)};
    const rl::detail::CsvPieces pieces(folder.path / "table", options, {.bytes = 8 + std::ssize(bytes) % 32});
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
    const rl::ColumnMap map =
        rl::ColumnEncoder{.impute = bytes.size() % 2 == 0}.fit(table, {.warn = [](std::string_view) {}});
    expect(map.transform(table).allFinite(), "a feature is not finite");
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

inline void model(const std::string& bytes) {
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
