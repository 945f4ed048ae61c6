#pragma once

#include <ridgeline/engine/proximal_newton/block_penalty.hpp>
#include <ridgeline/engine/proximal_newton/column_descent.hpp>
#include <ridgeline/engine/proximal_newton/gram_descent.hpp>
#include <ridgeline/engine/proximal_newton/orthant_descent.hpp>

namespace ridgeline::detail {

/// sum_jk l1_j |U_jk|, within the objective's bounds. Each coefficient is a block. The L2 term is smooth, so only the
/// duality gap treats it apart from the loss.
class ElasticNetBlocks final : public BlockPenalty {
 public:
  using BlockPenalty::BlockPenalty;

  [[nodiscard]] double value(const Vector& x) const override { return objective_.l1_value(x); }

  [[nodiscard]] Vector violations(const Point& at) const override {
    const Index cols = objective_.l1().size();
    Vector all = large_vector(at.x.size());
    for (Index base = 0; base < all.size(); base += cols) {
      for (Index j = 0; j < cols; ++j)
        all[base + j] = objective_.violation_in(j, at.x[base + j], at.gradient[base + j]);
    }
    return all;
  }

  /// Of several outputs, the largest.
  [[nodiscard]] Vector dual_norms(const ConstVectorRef& gradient) const override {
    const Vector& l1 = objective_.l1();
    Vector norms = Vector::Zero(l1.size() - 1);
    for (Index base = 0; base < gradient.size(); base += l1.size()) {
      for (Index j = 0; j < norms.size(); ++j) {
        const double slope = gradient[base + j];
        if (l1[j] > 0 && !objective_.box().blocks(j, 0, slope)) norms[j] = std::max(norms[j], std::abs(slope) / l1[j]);
      }
    }
    return norms;
  }

  [[nodiscard]] const char* method_name() const override {
    return objective_.loss().properties().is_quadratic ? "coordinate descent" : "proximal Newton";
  }

  [[nodiscard]] bool has_exact_steps() const override { return true; }

  [[nodiscard]] Index largest_gram() const override {
    const Index most = detail::largest_gram(objective_.shape(), true);
    const auto as_cheap = static_cast<Index>(std::cbrt(3 * last_cost_));
    return std::max(detail::largest_gram(objective_.shape(), sweeps_are_slow_), std::min(as_cheap, most));
  }

  ModelSolution solve_on_gram(const InnerProblem& inner, const Matrix& H, const Matrix& root) override {
    SubsetCholesky factor;
    return GramDescent(H, root, inner.model, factor).solve(inner.is_near ? 0.0 : inner.reduction * inner.violation);
  }

  ModelSolution solve_on_rows(const InnerProblem& inner, const CurvedRows& rows) override {
    const StandardizedMatrix& design = objective_.matrix();
    const double accuracy = inner.reduction * inner.violation;
    const bool has_many_dense_classes =
        !design.is_sparse() && objective_.outputs() > 2 && 16 * inner.set.size() > objective_.size();
    if (design.is_pooled() || has_many_dense_classes || rows.is_coupled())
      return descend_in_orthant({objective_, rows, inner.set}, inner.model, accuracy);
    ColumnDescent descent(objective_.design(), rows.curvature(), inner.set, inner.model, memory_);
    ModelSolution solution = descent.solve(accuracy);
    sweeps_are_slow_ = sweeps_are_slow_ || (!solution.reached && inner.set.has_all_violators &&
                                            descent.worst_violation() > inner.violation / 10);
    last_cost_ = descent.cost();
    return solution;
  }

  [[nodiscard]] double promised_decrease(const InnerProblem& inner, const Vector& x) const override {
    const QuadraticModel& model = inner.model;
    const Vector growth = x.cwiseAbs() - model.x.cwiseAbs();
    return -(model.gradient.cwiseProduct(x - model.x) + model.l1.cwiseProduct(growth)).sum();
  }

  [[nodiscard]] double gap(Point& at, const NullModel& null, double tolerance, double known_noise) const override {
    return certified_gap(objective_, at, null, tolerance, known_noise);
  }

  /// The nonzero parameters, those with no L1 penalty or bound, and as many again of the others: those that violate
  /// their optimality condition most, or come nearest to it (Massias, Gramfort and Salmon, 2018).
  [[nodiscard]] WorkingSet working_set(const Point& at) const override {
    const Vector& l1 = objective_.l1();
    const auto is_kept = [&](Index i, Index j) { return at.x[i] != 0 || (l1[j] == 0 && !objective_.box().bounds(j)); };
    const auto excess = [&](Index i, Index j) {
      if (objective_.box().blocks(j, 0, at.gradient[i])) return -infinity;
      return std::abs(at.gradient[i]) >= candidate_share * l1[j] ? std::abs(at.gradient[i]) - l1[j] : -infinity;
    };
    Index kept = 0;
    std::vector<double> candidates;
    for (Index base = 0; base < at.x.size(); base += l1.size()) {
      for (Index j = 0; j + 1 < l1.size(); ++j) {
        if (objective_.matrix().scale()[j] == 0) continue;
        if (is_kept(base + j, j)) {
          ++kept;
        } else if (excess(base + j, j) > -infinity) {
          candidates.push_back(excess(base + j, j));
        }
      }
    }
    Index room = std::max(kept, least_added(objective_.shape()));
    double cut = std::numeric_limits<double>::lowest();
    const bool crowded = std::ssize(candidates) > room;
    if (crowded) {
      std::nth_element(candidates.begin(), candidates.begin() + room - 1, candidates.end(), std::greater<>());
      cut = candidates[room - 1];
      room -= std::count_if(candidates.begin(), candidates.end(), [&](double value) { return value > cut; });
    }
    WorkingSet set = working_set_where(objective_, [&](Index i, Index j) {
      return is_kept(i, j) || excess(i, j) > cut || (excess(i, j) == cut && room-- > 0);
    });
    set.has_all_violators = !crowded || cut <= 0;
    return set;
  }

 private:
  DescentMemory memory_;
  double last_cost_ = 0;  // of a solve on the columns; a Gram matrix that can be factored for less takes over

  bool sweeps_are_slow_ = false;  // then a larger Gram matrix is worth its cost
};

}  // namespace ridgeline::detail
