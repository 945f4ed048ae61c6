#pragma once

#include <any>
#include <ridgeline/features/bag_of_words.hpp>
#include <ridgeline/io/table.hpp>

namespace ridgeline::detail {

/// What passes from step to step of an `AnyModel`: a dense or sparse matrix of doubles, a `MixedMatrix`, `Names` or a
/// `Table`. A matrix keeps its order of storage, since that sets the order of sums.
using AnyData = std::any;

/// A copy, in double, of any X that an `AnyModel` takes.
struct AnyInput {
  AnyData data;

  template <class Data>
    requires Dense<Data> || Sparse<Data> || Mixed<Data> || Texts<Data> || std::same_as<Data, Table>
  AnyInput(const Data& X) {
    if constexpr (Dense<Data>) {
      constexpr int order = Data::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
      data.emplace<Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, order>>(readable(X).template cast<double>());
    } else if constexpr (Sparse<Data>) {
      constexpr int order = Data::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor;
      data.emplace<Eigen::SparseMatrix<double, order>>(X.template cast<double>());
    } else if constexpr (Texts<Data>) {
      data.emplace<Names>(X.begin(), X.end());
    } else {
      data.emplace<Data>(X);
    }
  }
};

}  // namespace ridgeline::detail
