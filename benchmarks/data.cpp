#include "data.hpp"

#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <string>

namespace data {
namespace {

template <class Scalar = double>
Eigen::VectorX<Scalar> read(const std::string& name) {
  const std::string path = RIDGELINE_BENCHMARK_DATA "/" + name;
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error(path + " is missing: benchmarks/compare.sh writes it");
  Eigen::VectorX<Scalar> values(std::filesystem::file_size(path) / sizeof(Scalar));
  file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size() * sizeof(Scalar)));
  return values;
}

}  // namespace

const RowMatrix& images() {
  static const RowMatrix X = RowMatrix::Map(read("images").data(), image_labels().size(), test_image().size());
  return X;
}

const Eigen::VectorXd& image_labels() {
  static const Eigen::VectorXd y = read("image_labels");
  return y;
}

const Eigen::VectorXd& test_image() {
  static const Eigen::VectorXd x = read("test_image");
  return x;
}

RowMatrix test_images() {
  return RowMatrix::Map(read("test_images").data(), test_labels().size(), test_image().size());
}

Eigen::VectorXd test_labels() { return read("test_labels"); }

RowMatrix kin40k() { return RowMatrix::Map(read("kin40k").data(), 40'000, 9); }

const Csr& glosses() {
  static const Csr X = [] {
    const Eigen::VectorXi starts = read<int>("gloss_starts");
    const Eigen::VectorXi columns = read<int>("gloss_columns");
    const Eigen::VectorXd values = read("gloss_values");
    return Csr(Eigen::Map<const Csr>(starts.size() - 1, columns.maxCoeff() + 1, values.size(), starts.data(),
                                     columns.data(), values.data()));
  }();
  return X;
}

const Eigen::VectorXd& is_noun() {
  static const Eigen::VectorXd y = read("is_noun");
  return y;
}

}  // namespace data
