#pragma once

#include <ridgeline/engine/solution.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>
#include <ridgeline/optim/optimizer.hpp>
#include <ridgeline/views/dense_view.hpp>

namespace ridgeline::detail {

/// Whether a least-squares fit has an even L2 penalty or none, no options, and so few numbers that stating a `Problem`
/// would take most of its time. Programs that fit thousands of windows or groups need this short cut, which is
/// over 4 times as fast.
bool is_small_fit(Index rows, Index cols, const ElasticNetPenalty& penalty, const Auto& settings,
                  const FitOptions& options);

/// Its solution; or nothing unless it is plainly well conditioned, or if it `stretches` and has a narrow column.
/// `sum_factor` is a `Statement`'s.
std::optional<Solution> solve_small_fit(const DenseView& X, const Matrix& y, double lambda, bool stretches,
                                        double sum_factor, bool fit_intercept, const Auto& settings);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/least_squares/small_fit.ipp>
#endif
