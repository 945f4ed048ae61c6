#pragma once

#include "program.hpp"

namespace cli {

/// Throws if the program gnuplot cannot be run.
void check_gnuplot();

/// Panels in rows of up to three, drawn by gnuplot. Its language can run commands, so it never sees a user's text: it
/// draws a placeholder, which is replaced in the SVG.
class Figure {
 public:
  /// A string of gnuplot's that stands for `words`.
  std::string text(const std::string& words);
  /// The name of a block of data with these rows.
  std::string data(const Eigen::MatrixXd& rows);
  /// `commands` set up one panel, and plot it.
  void add_panel(const std::string& commands) { panels_.push_back(commands); }

  [[nodiscard]] std::string to_svg() const;

 private:
  [[nodiscard]] std::string with_texts(const std::string& svg) const;

  Names texts_;
  Names blocks_;
  Names panels_;
};

}  // namespace cli
