#pragma once

#include <iterator>
#include <ridgeline/linalg/cholesky.hpp>
#include <ridgeline/linalg/selection.hpp>

namespace ridgeline::detail {

/// The Cholesky factor of a matrix on a subset of its indices. An index joins or leaves in O(size^2).
struct SubsetCholesky {
  Indices order;  ///< the subset, as the factor has it
  Matrix lower;   ///< may be larger than the subset

  void remove(Index place) {
    delete_from_cholesky(lower, std::ssize(order), place);
    order.erase(order.begin() + place);
  }

  /// Moves to the increasing indices `wanted` of `H`. Returns false, and is then empty, if a new factorization would be
  /// faster, or a squared pivot falls to `least` times its diagonal entry.
  [[nodiscard]] bool move_to(const Indices& wanted, const Matrix& H, double least) {
    Indices held = order;
    std::sort(held.begin(), held.end());
    Indices changes;
    std::set_symmetric_difference(held.begin(), held.end(), wanted.begin(), wanted.end(), std::back_inserter(changes));
    bool fine = !order.empty() && 16 * changes.size() <= wanted.size() + 64;
    for (Index place = std::ssize(order) - 1; fine && place >= 0; --place) {
      if (Selection(wanted).find(order[place]) < 0) remove(place);
    }
    for (const Index j : changes) fine = fine && (Selection(wanted).find(j) < 0 || append(j, H, least));
    if (!fine) order.clear();
    return fine;
  }

 private:
  [[nodiscard]] bool append(Index j, const Matrix& H, double least) {
    const Index n = std::ssize(order);
    if (n == lower.rows()) {
      const Index room = std::min(n + n / 4 + 16, H.rows());
      lower.conservativeResize(room, room);
    }
    Vector row(n);
    for (Index i = 0; i < n; ++i) row[i] = H(order[i], j);
    solve_lower(lower, row);
    const double square = H(j, j) - dot(row, row);
    if (!(square > least * H(j, j))) return false;
    for (Index i = 0; i < n; ++i) lower(n, i) = row[i];
    lower(n, n) = std::sqrt(square);
    order.push_back(j);
    return true;
  }
};

}  // namespace ridgeline::detail
