// From a fit to the model that is saved.

#include "program.hpp"

namespace cli {

rl::AnyModel whole_model(rl::AnyModel model, const Prepared& prepared) {
  if (prepared.scaling) model = model.after(*prepared.scaling);
  if (prepared.selection) model = model.after(*prepared.selection);
  if (prepared.columns) {
    const rl::ColumnMap& map = *prepared.columns;
    model = std::holds_alternative<rl::MixedMatrix>(prepared.problem.X) ? model.after(rl::MixedMap(map))
            : std::holds_alternative<Sparse>(prepared.problem.X)        ? model.after(rl::SparseMap(map))
                                                                        : model.after(map);
  }
  if (!prepared.typical.empty()) {
    std::vector<rl::InputColumn> columns = model.columns();
    for (rl::InputColumn& column : columns) {
      if (!column.words) column.typical = prepared.typical.at(column.name);
    }
    model = model.with_columns(columns);
  }
  return model.with_info(prepared.info);
}

std::string model_file(const rl::AnyModel& model, const Prepared& prepared, const Fitted& fitted) {
  Json file = Json::parse(rl::to_json(whole_model(model, prepared)));
  Json& last = last_step(file);
  if (fitted.choice && !fitted.choice->start.empty()) {
    const rl::ErrorCurve& curve = fitted.choice->curve;
    last["lambda"] = fitted.choice->lambda;
    last["curve"] = {{"lambdas", curve.lambdas}, {"errors", curve.errors}, {"standard_errors", curve.standard_errors}};
  }
  return file.dump() + '\n';
}

}  // namespace cli
