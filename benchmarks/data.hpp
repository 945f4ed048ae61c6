#pragma once

#include <Eigen/SparseCore>

/// The data sets that datasets.py writes, each read on first use.
namespace data {

using RowMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Csr = Eigen::SparseMatrix<double, Eigen::RowMajor>;

const RowMatrix& images();
const Eigen::VectorXd& image_labels();
const Eigen::VectorXd& test_image();
RowMatrix test_images();
Eigen::VectorXd test_labels();
/// Eight features and the target.
RowMatrix kin40k();
const Csr& glosses();
const Eigen::VectorXd& is_noun();

}  // namespace data
