// A feature that absorbed effects explain has no estimate. Which those are shows only in the fit, and no flag can name
// a single category, so the program leaves them out.

#include <ridgeline/inference/standard_errors.hpp>

#include "program.hpp"

namespace cli {
namespace {

/// For a message about the `kept` columns of X: the same, numbering them among all.
std::vector<rl::MessagePart> among_all(std::vector<rl::MessagePart> parts, const Indices& kept) {
  for (rl::MessagePart& part : parts) {
    if (part.column) part.column = kept.at(*part.column);
  }
  return parts;
}

/// The same problem on the sorted `kept` columns of its X. A level that is not kept joins the base.
Problem with_columns(const Problem& whole, const Indices& kept) {
  const auto& X = std::get<rl::MixedMatrix>(whole.X);
  const auto place_of = [&](Index j) { return std::ranges::lower_bound(kept, j) - kept.begin(); };
  std::vector<rl::Categorical> categoricals = X.categoricals();
  Index next = X.numbers().cols();
  for (rl::Categorical& one : categoricals) {
    const Index first = std::exchange(next, next + one.levels);
    for (int& code : one.codes) {
      const bool stays = code >= 0 && std::ranges::binary_search(kept, first + code);
      code = stays ? static_cast<int>(place_of(first + code) - place_of(first)) : -1;
    }
    one.levels = place_of(first + one.levels) - place_of(first);
  }
  const Indices numbers(kept.begin(), kept.begin() + place_of(X.numbers().cols()));
  Problem part = whole;
  part.X = rl::MixedMatrix(Eigen::MatrixXd(X.numbers()(Eigen::indexing::all, numbers)), std::move(categoricals));
  part.features.clear();
  for (const Index j : kept) part.features.push_back(whole.features[j]);
  for (Index& j : part.listed) j = place_of(j);
  part.options.warn = [&whole, kept](const rl::Message& told) { whole.options.warn(among_all(told.parts(), kept)); };
  return part;
}

/// Gives the other columns of X a coefficient of zero.
void widen(Fitted& fitted, const Indices& kept, const Problem& whole) {
  Eigen::VectorXd coef = Eigen::VectorXd::Zero(std::ssize(whole.features));
  for (Index at = 0; at < std::ssize(kept); ++at) coef[kept[at]] = fitted.linear.coef()(at, 0);
  fitted.linear = rl::LinearRegressor<double>(coef, fitted.linear.intercept()[0]);
  Json file = Json::parse(fitted.json);
  file["model"]["coef"][0] = std::vector<double>(coef.begin(), coef.end());
  Indices levels;
  for (const rl::Categorical& one : std::get<rl::MixedMatrix>(whole.X).categoricals()) levels.push_back(one.levels);
  file["model"]["levels"] = levels;

  fitted.json = file.dump();
}

}  // namespace

Fitted fit_identified(Problem& problem, const std::function<Fitted(const Problem&)>& fit) {
  Indices kept = first_indices(std::ssize(problem.features));
  Names omitted;
  while (true) {
    try {
      if (omitted.empty()) return fit(problem);
      Fitted fitted = fit(with_columns(problem, kept));
      widen(fitted, kept, problem);
      problem.options.warn(
          concat("left out ", omitted.size(),
                 " of the features, which the absorbed effects and the others explain: ", some_in_quotes(omitted)));
      return fitted;
    } catch (const rl::UnidentifiedColumns& error) {
      if (error.columns().size() == problem.listed.size()) throw rl::InvalidArgument(among_all(error.parts(), kept));
      const Indices fitted_columns = kept;
      for (const Index j : error.columns()) {
        omitted.push_back(problem.features[fitted_columns[j]]);
        std::erase(problem.listed, fitted_columns[j]);
        std::erase(kept, fitted_columns[j]);
      }
    } catch (const rl::InvalidArgument& error) {
      throw rl::InvalidArgument(among_all(error.parts(), kept));
    }
  }
}

}  // namespace cli
