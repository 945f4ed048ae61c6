// From a CSV file with a text column to a table of standard errors, and a validated model in one file.
//   table_to_model FILE.csv TARGET MODEL.json

#include <iostream>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

int main(int argc, char** argv) {
  if (argc != 4) return 1;
  const rl::Table table = rl::read_csv(argv[1]);
  const Eigen::VectorXd y = table.numbers(argv[2]);
  const rl::ColumnEncoder encoder{.drop = {argv[2]}, .unseen = rl::Unseen::ignore};  // a fold may lack a rare category

  const rl::ColumnMap columns = encoder.fit(table);
  std::cout << rl::LeastSquaresInference{.names = columns.names()}.fit(columns.transform(table), y) << '\n';

  const rl::Pipeline lasso{encoder, rl::Standardizer{}, rl::LassoCV{}};
  std::cout << rl::cross_validate(lasso, table, y);
  rl::save(argv[3], lasso.fit(table, y), {.target = argv[2]});
}
