#pragma once

#include "program.hpp"

namespace cli {

/// The rows of a file that a model can take.
struct Rows {
  rl::AnyModel model;
  std::variant<rl::Table, Sparse> X;
  std::variant<Eigen::VectorXd, Names> y{};
  rl::FitOptions options{};  ///< the weights and the offset
  Indices places{};          ///< of those rows among all of a table's, which are that many:
  Index all = 0;
  Names notes{};
  std::vector<rl::CsvColumn> kept{};  ///< the columns of --keep, in all rows
  rl::Survival survival{};            ///< the y of a Cox model
};

/// Scores need the target. Predictions keep their rows' places. Residuals do both.
enum class Use { predictions, residuals, scores };

Rows rows_for(const Flags& flags, const rl::AnyModel& model, Input input, Use use);
/// Of the model and the file that the flags name. That is read as the model's training file was.
Rows read_rows(const Flags& flags, Use use);

}  // namespace cli
