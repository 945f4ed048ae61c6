// `fit --holdout`

#include <ridgeline/selection/train_test_split.hpp>

#include "columns.hpp"
#include "evaluation.hpp"
#include "scoring.hpp"

namespace cli {
namespace {

Input some_rows(const Input& input, const Prepared& prepared, const Indices& rows) {
  if (prepared.table) return prepared.table->take_rows(rows);
  const auto& data = std::get<rl::LibsvmData>(input);
  return rl::LibsvmData{rl::take_rows(data.X, rows), rl::take_rows(data.y, rows),
                        data.groups.empty() ? data.groups : rl::take_rows(data.groups, rows), data.first_index};
}

void check_classes_are_trained(const Problem& problem, const rl::Split& split) {
  const Names labels = as_labels(problem.y);
  std::set<std::string> trained;
  for (const Index i : split.train) trained.insert(labels[i]);
  for (const Index i : split.test) {
    if (!trained.contains(labels[i]))
      throw rl::InvalidArgument(concat("all rows of the class ", in_quotes(labels[i]),
                                       " would be held out: give a smaller --holdout, or remove those rows"));
  }
}

/// A category that only the held-out rows have is scored as the base. So that no score depends on how the categories
/// are named, the commonest one becomes that, in a model where this changes nothing else.
void allow_new_categories(Flags& flags, const Prepared& whole, const rl::Split& split) {
  flags.ignore_unseen = true;
  if (!whole.table || !whole.columns) return;
  const rl::Table training = whole.table->take_rows(split.train);
  const rl::Table test = whole.table->take_rows(split.test);
  if (!flags.has_penalty()) flags.base.clear();
  for (const rl::InputColumn& input : whole.columns->columns()) {
    if (!input.categories) continue;
    const std::string& name = input.name;
    const rl::InputColumn own = rl::ColumnEncoder{.columns = {name}, .categorical = {name}, .impute = true}
                                    .fit(training, {.warn = nullptr})
                                    .columns()[0];
    const Names& known = own.categories.value().categories();
    const Index count = (codes_among(known, test, name, true).array() < 0).count();
    const bool needs_base = !flags.has_penalty() && input.categories->drop_first();
    if (needs_base) flags.base.push_back(name + "=" + known[static_cast<std::size_t>(own.fill.value())]);
    if (needs_base && count == test.rows())
      throw rl::InvalidArgument(
          concat("every held-out row has a new category in ", in_quotes(name),
                 ", so this model cannot predict it: drop that column, or name it after --random"));
    if (count > 0)
      whole.problem.options.warn(
          concat(count, " of the held-out rows had a new category in ", in_quotes(name),
                 needs_base ? ", and were scored as its commonest one" : ", which got no effect"));
  }
}

}  // namespace

Evaluation score_held_out(Flags flags, const Input& input, const Prepared& whole) {
  const rl::Split split = held_out_rows(flags, whole);
  if (is_classifier(flags.model)) check_classes_are_trained(whole.problem, split);
  allow_new_categories(flags, whole, split);
  flags.model_file = flags.plot = "";
  Prepared own;
  own.problem.options.warn = [](const rl::Message&) {};
  try {
    Input training = some_rows(input, whole, split.train);
    load(flags, training, own);
    const Fitted fitted = fit_input(flags, std::move(training), own);
    if (!is_good(fitted.report))
      whole.problem.options.warn(concat("the fit that --holdout scored ended as ", to_string(fitted.report.status)));
    own.info.stratum_names = whole.info.stratum_names;
    const Rows rows = rows_for(flags, whole_model(rl::parse_model(fitted.json), own),
                               some_rows(input, whole, split.test), Use::scores);
    return evaluate(flags, rows);
  } catch (const rl::Error& error) {
    throw rl::Error("with rows held out, " + worded(error.parts(), flags, own));
  }
}

}  // namespace cli
