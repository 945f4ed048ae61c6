// From a file to a `Problem`.

#include "survival.hpp"

namespace cli {
namespace {

/// A small matrix, or one with few indicators, is better dense, which the most exact solvers need.
bool prefers_mixed(const rl::ColumnMap& columns, Index rows) {
  constexpr Index few = 1 << 20;  // entries
  return columns.outputs() > 2 * columns.inputs() && (rows * columns.outputs() > few || columns.outputs() > 200);
}

/// Cells that are numbers are compared as numbers, as categories are.
rl::ColumnMap categories_of(const rl::Table& table, const std::string& name) {
  return rl::ColumnEncoder{.columns = {name}, .categorical = {name}, .drop_first = false}.fit(table, {.warn = nullptr});
}

Eigen::VectorXi codes_of(const rl::Table& table, const std::string& name) {
  return rl::MixedMap(categories_of(table, name)).transform(table).categoricals()[0].codes;
}

/// Numbers, dates or times.
Eigen::VectorXd times_of(const rl::Table& table, const std::string& name) {
  if (table.column(name).notation() == rl::Notation::number) return table.numbers(name);
  return rl::ColumnEncoder{.columns = {name}}.fit(table, {.warn = nullptr}).transform(table);
}

/// In the kind of matrix that the problem's X has.
void encode(const rl::ColumnMap& columns, const rl::Table& table, Problem& problem) {
  if (std::holds_alternative<Sparse>(problem.X)) {
    problem.X = columns.transform_sparse(table);
  } else if (std::holds_alternative<rl::MixedMatrix>(problem.X)) {
    problem.X = rl::MixedMap(columns).transform(table);
  } else {
    problem.X = columns.transform(table);
  }
}

/// Each fold learns its own fills, words and scales. One that cannot, as when a column has values in its test rows
/// alone, takes those of all rows. `whole` must outlive the result.
rl::Folds::Features features_by_fold(rl::ColumnEncoder encoder, const rl::Table& table, const Prepared& whole) {
  encoder.unseen = rl::Unseen::ignore;
  return [encoder, table, &whole](const rl::Split& split) {
    Prepared own;
    const Eigen::VectorXd& weights = own.problem.options.weights = training_weights(whole.problem, split);
    std::visit([&]<class X>(const X&) { own.problem.X.emplace<X>(); }, whole.problem.X);
    try {
      own.columns = encoder.fit(table, {.weights = weights, .warn = nullptr});
    } catch (const rl::InvalidArgument&) {
      own.columns = whole.columns;
    }
    encode(own.columns.value(), table, own.problem);
    if (whole.scaling) standardize(own, whole.scales_all);
    return std::visit([](auto& X) { return std::any(std::move(X)); }, own.problem.X);
  };
}

/// Rows that share a time keep their order.
rl::Table in_order_of_time(const rl::Table& table, const std::string& name) {
  const Eigen::VectorXd times = times_of(table, name);
  Indices order = first_indices(table.rows());
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(times[i], i); });
  return table.take_rows(order);
}

void prepare_validation(const Flags& flags, const rl::ColumnEncoder& encoder, const rl::Table& table, Prepared& out) {
  if (!flags.time.empty()) out.times = times_of(table, flags.time);
  if (!flags.group.empty()) out.groups = codes_of(table, flags.group);
  if (flags.group.empty() && flags.time.empty() && !flags.cluster.empty() && contains(encoder.drop, flags.cluster[0]))
    out.groups = out.problem.options.groups;
  if (flags.holdout) out.table = table;
  std::optional<rl::Folds>& folds = out.problem.folds = folds_for(flags, out);
  if (out.imputed > 0 || !flags.text.empty())
    folds = folds.value_or(rl::Folds()).with_features(features_by_fold(encoder, table, out));
}

/// A model passes through JSON, which takes over 100 bytes for each coefficient.
void check_model_size(const Problem& problem) {
  constexpr Index most = 20'000'000;
  const Index features = std::ssize(problem.features);
  const auto count = [](const auto& y) { return std::ssize(std::set(y.begin(), y.end())); };
  const Index classes = std::visit(count, problem.y);
  if (classes > 2 && classes * features > most)
    throw rl::InvalidArgument(concat(classes, " classes of ", features, " features make ", classes * features,
                                     " coefficients, and the program's limit is ", most));
}

/// For the `columns` of X that one of the table's gives, or its product with a `second`. That has the role of either.
void add_roles(const Flags& flags, const std::string& first, const std::string& second, const Indices& columns,
               Problem& problem) {
  const auto has_either = [&](const Names& list) { return contains(list, first) || contains(list, second); };
  const auto add_to = [&](Indices& list) { list.insert(list.end(), columns.begin(), columns.end()); };
  if (has_either(flags.endogenous)) add_to(problem.endogenous);
  if (has_either(flags.instruments)) add_to(problem.instruments);
  for (Factor& factor : problem.factors) {
    if (second.empty() || (factor.name != first && factor.name != second)) continue;
    add_to(factor.interactions);
    std::ranges::sort(factor.interactions);
  }
}

void prepare(const Flags& given, rl::Table table, Prepared& out) {
  for (const rl::Message& note : table.detailed_notes()) out.notes.push_back(note);
  auto [flags, encoder, readings, smooths_all] = match_columns(given, table);
  out.dropped = table.rows();
  if (flags.allows_gaps()) table = table.take_rows(complete_rows(table, readings));
  out.rows = table.rows();
  out.dropped -= out.rows;
  // Rows without weight may have categories of their own, or a mean size of zero for no claims.
  if (!flags.weights.empty()) table = table.take_rows(positive_entries(table.numbers(flags.weights)));
  if (!flags.exposure.empty()) {
    const Index before = table.rows();
    table = table.take_rows(positive_entries(table.numbers(flags.exposure)));
    if (table.rows() == 0 && before > 0) throw rl::InvalidArgument("all exposures are zero");
    if (table.rows() < before)
      out.notes.emplace_back(
          concat("left out rows with no exposure and a target of zero, which say nothing: ", before - table.rows()));
    out.rows -= before - table.rows();
  }
  if (table.rows() == 0)
    throw rl::InvalidArgument(out.rows > 0 ? "all weights are zero"
                                           : "no row is complete: give --missing impute, or --drop some columns");
  if (flags.validates() && !flags.time.empty()) table = in_order_of_time(table, flags.time);
  out.imputed = count_imputed(table, readings);
  for (Index row = 0; row < table.rows(); ++row) out.lines.push_back(table.line(row));

  Problem& problem = out.problem;
  if (readings[0].is_text) {
    problem.y = table.labels(flags.target);
  } else {
    problem.y = table.numbers(flags.target);
  }
  if (!flags.weights.empty()) problem.options.weights = table.numbers(flags.weights);
  rl::ColumnMap columns = encoder.fit(table, problem.options);
  const bool is_mixed = flags.text.empty() && (!flags.absorb.empty() || given.is_additive() || flags.marginal_effects ||
                                               prefers_mixed(columns, table.rows()));
  if (is_mixed) problem.X.emplace<rl::MixedMatrix>();
  if (!flags.text.empty()) problem.X.emplace<Sparse>();
  encode(columns, table, problem);
  describe_csv(flags, std::move(columns), is_mixed, out);
  if (!flags.model_file.empty() && !encoder.impute) {
    rl::ColumnEncoder imputing = encoder;
    imputing.impute = true;
    imputing.interactions.clear();
    for (const rl::InputColumn& one :
         imputing.fit(table, {.weights = problem.options.weights, .warn = nullptr}).columns()) {
      if (one.fill) out.typical[one.name] = *one.fill;
    }
  }
  problem.options.offset = table.offsets(flags.offset, flags.exposure);
  if (!flags.cluster.empty()) problem.options.groups = codes_of(table, flags.cluster[0]);
  if (flags.cluster.size() > 1) problem.options.second_groups = codes_of(table, flags.cluster[1]);
  if (!flags.time.empty() && flags.is_newey_west()) problem.options.time = times_of(table, flags.time);
  problem.cluster_names = flags.cluster;
  if (!flags.strata.empty())
    out.info.stratum_names = categories_of(table, flags.strata).columns()[0].categories->categories();
  if (!flags.event.empty()) problem.survival = survival_of(out.info, table);
  if (flags.validates()) prepare_validation(flags, encoder, table, out);
}

void prepare(const Flags& flags, const rl::LibsvmData& data, Prepared& out) {
  if (flags.model == "cox")
    throw rl::InvalidArgument("--model cox needs a CSV file, with columns for the time and the event");
  if (is_mostly_unused(data.X.cols(), data.X.nonZeros())) out.selection = rl::SelectionMap::of_filled_columns(data.X);
  describe_libsvm(data.X.cols(), data.first_index, out);
  out.rows = data.X.rows();
  out.problem.X.emplace<Sparse>(out.selection ? out.selection->transform(data.X) : data.X);
  out.problem.y = data.y;
  std::map<std::int64_t, int> codes;
  out.groups.resize(std::ssize(data.groups));
  for (Index i = 0; i < out.groups.size(); ++i)
    out.groups[i] = codes.emplace(data.groups[i], static_cast<int>(codes.size())).first->second;
  if (codes.size() == 1) out.groups.resize(0);
  out.problem.folds = folds_for(flags, out);
}

}  // namespace

bool is_mostly_unused(Index features, Index entries) {
  constexpr Index few = 1 << 16;
  return features > few && features > entries;
}

rl::ModelInfo info_of(const Flags& flags) {
  return {.target = flags.target,
          .offset = flags.offset,
          .exposure = flags.exposure,
          .event = flags.event,
          .event_value = flags.event_value,
          .entry = flags.entry,
          .strata = flags.strata};
}

void describe_libsvm(Index features, int first_index, Prepared& prepared) {
  for (const Index j : prepared.selection ? prepared.selection->columns() : first_indices(features))
    prepared.problem.features.push_back(std::to_string(j + first_index));
  prepared.problem.listed = first_indices(std::ssize(prepared.problem.features));
  if (prepared.selection)
    prepared.notes.emplace_back(
        concat("only the ", prepared.selection->outputs(), " of ", features, " features that some row has are fitted"));
  prepared.info.first_index = first_index;
}

void describe_csv(const Flags& flags, rl::ColumnMap columns, bool is_mixed, Prepared& prepared) {
  Problem& problem = prepared.problem;
  problem.features = is_mixed ? rl::MixedMap(columns).names() : columns.names();
  // In a `MixedMatrix`, numbers and indicators each keep their order.
  Index next_number = 0;
  Index next_indicator = std::ranges::count_if(columns.terms(), &rl::ColumnTerm::is_number);
  Index categorical = 0;
  for (const rl::ColumnTerm& term : columns.terms()) {
    Index& next = term.is_number ? next_number : next_indicator;
    const std::string name = term.is_flag ? ""
                                          : columns.columns()[term.first].name +
                                                (term.second < 0 ? "" : ":" + columns.columns()[term.second].name);
    const bool is_absorbed = contains(flags.absorb, name);
    if (contains(flags.random, name)) {
      problem.random.push_back(categorical);
      problem.random_names.push_back(printable(name));
    }
    if (contains(flags.smooth, name)) {
      using enum rl::Shape;
      problem.smooths.push_back({.column = next,
                                 .basis = flags.basis ? rl::FromData<Index>(*flags.basis) : rl::Smooth{}.basis,
                                 .shape = contains(flags.increasing, name)   ? increasing
                                          : contains(flags.decreasing, name) ? decreasing
                                                                             : any});
    }
    if (is_absorbed) problem.absorbed.push_back(categorical);

    Indices own(term.width);
    std::iota(own.begin(), own.end(), is_mixed ? next : term.first_output);
    add_roles(flags, columns.columns()[term.first].name, term.second < 0 ? "" : columns.columns()[term.second].name,
              own, problem);
    if (!is_absorbed) problem.listed.insert(problem.listed.end(), own.begin(), own.end());
    if (!term.is_number && !term.is_text && !is_absorbed) problem.factors.push_back({name, own});
    next += term.width;
    categorical += term.is_number ? 0 : 1;
  }

  problem.absorbed_names = flags.absorb;
  prepared.info = info_of(flags);
  prepared.columns = std::move(columns);
}

void load(const Flags& flags, const Input& input, Prepared& prepared) {
  std::visit([&](const auto& data) { prepare(flags, data, prepared); }, input);
  if (is_classifier(flags.model)) check_model_size(prepared.problem);
  if (!prepared.problem.folds && !leaves_one_out(flags, prepared.problem)) prepared.problem.folds.emplace();
}

}  // namespace cli
