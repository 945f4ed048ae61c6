// Predicts one iris with the model that table_to_model saved. It compiles no solver.
//   load_and_predict MODEL.json

#include <iostream>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/io/model_file.hpp>

namespace rl = ridgeline;

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const rl::AnyModel model = rl::load_any(argv[1]);
  const rl::Table row = rl::parse_csv("species,sepal_length,sepal_width,petal_length\nversicolor,6.0,2.8,4.4");
  std::cout << model.info().target << ": " << model.predict_one(row) << '\n';
}
