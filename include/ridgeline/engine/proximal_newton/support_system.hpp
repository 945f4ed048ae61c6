#pragma once

#include <ridgeline/engine/linalg/cholesky.hpp>
#include <ridgeline/engine/linalg/row_bands.hpp>

namespace ridgeline::detail {

/// The Hessian  A' A - follows links' + diag(l2)  of a single output, on some of the columns of A, for conjugate
/// gradients. The threads share its products, and each group of similar columns is preconditioned by its own block.
///
/// The same fits need it as need `SimilarColumns`, whose groups it puts to use.
class SupportSystem {
 public:
  /// The terms beside A' A, and the Hessian's own diagonal, with an entry for each column.
  struct Terms {
    Vector links;
    Vector follows;
    Vector l2;
    Vector diagonal;
  };

  /// `A` must outlive this object.
  SupportSystem(const Compressed& A, Terms terms, std::vector<Indices> groups) : bands_(A), all_(std::move(terms)) {
    Vector spread = Vector::Zero(groups.empty() ? 0 : A.length);
    for (Indices& members : groups) {
      std::sort(members.begin(), members.end(),
                [&](Index a, Index b) { return std::pair(A[a].size, a) < std::pair(A[b].size, b); });
      Matrix H(members.size(), members.size());
      for (Index j = 0; j < H.cols(); ++j) {
        H(j, j) = (1 + jitter) * all_.diagonal[members[j]];
        if (j == 0) continue;
        A[members[j]].add_to(1, spread.data());
        for (Index i = 0; i < j; ++i) {
          H(i, j) = H(j, i) = A[members[i]].dot(spread.data()) - all_.follows[members[i]] * all_.links[members[j]];
        }
        A[members[j]].add_to(-1, spread.data());
      }
      groups_.push_back({std::move(members), std::move(H), {}});
    }
  }

  /// Chooses the columns, in increasing order, that the vectors below have an entry for. `damping` is the share
  /// of the diagonal that the caller adds to the Hessian.
  void restrict_to(Indices support, double damping) {
    support_ = std::move(support);
    bands_.choose(support_);
    own_ = {gather(all_.links, support_), gather(all_.follows, support_), gather(all_.l2, support_),
            (1 + damping) * gather(all_.diagonal, support_)};
    blocks_.clear();
    Indices inside;
    for (const Block& group : groups_) {
      Block block;
      inside.clear();
      for (Index i = 0; i < std::ssize(group.members); ++i) {
        const Index at = IndexSet(support_).find(group.members[i]);
        if (at < 0) continue;
        inside.push_back(i);
        block.members.push_back(at);
      }
      if (inside.size() < 2) continue;
      block.hessian = gather_rows(gather_rows(group.hessian, inside).transpose(), inside);
      block.hessian.diagonal() *= 1 + damping;
      block.lower = block.hessian;
      if (factor_cholesky(block.lower)) blocks_.push_back(std::move(block));
    }
  }

  [[nodiscard]] Vector times(const Vector& v) {
    return bands_.gram_times(v) - own_.links.dot(v) * own_.follows + own_.l2.cwiseProduct(v);
  }

  [[nodiscard]] Vector precondition(const Vector& r) const {
    Vector z = r.cwiseQuotient(own_.diagonal);
    Vector buffer(r.size());
    for (const Block& block : blocks_) {
      VectorMap own(buffer.data(), std::ssize(block.members));
      for (Index i = 0; i < own.size(); ++i) own[i] = r[block.members[i]];
      solve_cholesky(block.lower, own);
      for (Index i = 0; i < own.size(); ++i) z[block.members[i]] = own[i];
    }
    return z;
  }

  /// Similar columns can trade large amounts at little cost, so stopping one at zero would leave the others far off.
  /// Where `step` takes a member of a group across zero, this aims the group at the nearest point that keeps the signs,
  /// as its block measures distance. `signs` is zero for a coordinate that may cross.
  void keep_signs(const Vector& x, const Vector& signs, Vector& step) const {
    constexpr int sweeps = 20;
    for (const Block& block : blocks_) {
      double share = 1;  // of the step, up to the first crossing
      for (const Index j : block.members) {
        if (signs[j] * (x[j] + step[j]) < 0) share = std::min(share, -x[j] / step[j]);
      }
      if (share == 1) continue;
      const Vector wanted = gather(step, block.members);
      Vector miss = (share - 1) * wanted;
      for (int visit = 0; visit < sweeps * miss.size(); ++visit) {
        const Index i = visit % miss.size();
        const Index j = block.members[i];
        step[j] = wanted[i] + miss[i] - block.hessian.col(i).dot(miss) / block.hessian(i, i);
        if (signs[j] * (x[j] + step[j]) < 0) step[j] = -x[j];
        miss[i] = step[j] - wanted[i];
      }
    }
  }

 private:
  static constexpr double jitter = 1e-4;  // equal columns make a block singular

  struct Block {
    Indices members;
    Matrix hessian;
    Matrix lower;
  };

  RowBands bands_;
  Terms all_;
  std::vector<Block> groups_;
  Indices support_;
  Terms own_;
  std::vector<Block> blocks_;  // their members are places in the support
};

}  // namespace ridgeline::detail
