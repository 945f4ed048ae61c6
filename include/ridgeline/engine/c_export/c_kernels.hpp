#pragma once

// Kernels in C.

#include <ridgeline/engine/c_export/c_text.hpp>
#include <ridgeline/engine/model_files/any_kernel.hpp>
#include <ridgeline/io/codecs/kernel_models.hpp>

namespace ridgeline::detail {

/// Writes the statements for the kernel between the arrays `x` and `sample`.
class CKernel {
 public:
  CKernel(CText& out, Index features) : out_(out), features_(features) {}

  /// Returns the variable that has its value.
  std::string write(const Node& kernel) {
    const std::string type = kernel.type();
    if (type == "sum" || type == "product") {
      const std::string left = write(kernel["left"]);
      return concat("(", left, type == "sum" ? " + " : " * ", write(kernel["right"]), ")");
    }
    const std::string name = concat("k", count_++);
    out_.line("double ", name, " = ", c_double(setting(kernel, "variance")), "; /* ", type, " */");
    if (type == "constant") {
      out_.line("(void)x, (void)sample;");
      return name;
    }
    out_.open();
    out_.line("double sum = 0;");
    const std::string factor = type == "periodic"                         ? periodic(kernel)
                               : type == "linear" || type == "polynomial" ? of_product(kernel)
                                                                          : of_distance(kernel);
    out_.line(name, " *= ", factor, ";");
    out_.close();
    return name;
  }

 private:
  /// All that may be left out are 1.
  static double setting(const Node& kernel, const char* name) {
    return is_left_out(kernel[name]) ? 1.0 : kernel[name].as<double>();
  }

  void add_squares(const std::string& of) {
    out_.open(CText::each("j", features_));
    out_.line("const double d = ", of, ";");
    out_.line("sum += d * d;");
    out_.close();
  }

  std::string periodic(const Node& kernel) {
    add_squares(concat("sin(", c_double(std::numbers::pi), " * fmod((x[j] - sample[j]) / ",
                       c_double(setting(kernel, "period")), ", 1.0))"));
    return concat("exp(", c_double(-2 / std::pow(setting(kernel, "length_scale"), 2)), " * sum)");
  }

  std::string of_product(const Node& kernel) {
    const Matrix A = kernel.get("A", Matrix());
    if (A.size() > 0) {
      out_.table("a", A.transpose() * A);
      out_.line(CText::each("j", features_), " ", CText::each("l", features_), " sum += x[j] * a[j][l] * sample[l];");
    } else {
      out_.line(CText::each("j", features_), " sum += x[j] * sample[j];");
    }
    if (kernel.type() == "linear") return "sum";
    return concat("pow(sum + ", c_double(setting(kernel, "offset")), ", ", kernel["degree"].as<int>(), ")");
  }

  std::string of_distance(const Node& kernel) {
    const auto given = kernel["length_scale"].as<LengthScale>();
    Vector lengths = Vector::Ones(features_);
    for (Index j = 0; given.is_given() && j < features_; ++j) lengths[j] = given[given.size() > 1 ? j : 0];
    out_.list("length", lengths);
    add_squares("(x[j] - sample[j]) / length[j]");
    if (kernel.type() == "gaussian") return "exp(-sum / 2)";
    if (kernel.type() == "rational_quadratic") {
      const double alpha = setting(kernel, "alpha");
      return concat("exp(", c_double(-alpha), " * log1p(sum / ", c_double(2 * alpha), "))");
    }
    const double nu = setting(kernel, "nu");
    out_.line("const double s = sqrt(", c_double(2 * nu), " * sum);");
    return nu < 1 ? "exp(-s)" : nu < 2 ? "exp(-s) * (1 + s)" : "exp(-s) * (1 + s + s * s / 3)";
  }

  CText& out_;
  Index features_;
  Index count_ = 0;
};

/// Opens a loop over the samples `i` of a model or a map, and returns what has the kernel between that one and `x`.
inline std::string open_c_samples(const Node& step, CText& out) {
  constexpr double most = 2e7;
  const Samples samples = read_sample_rows(step["samples"]);
  if (static_cast<double>(samples.size()) * static_cast<double>(samples.features()) > most)
    reject("the kernel's ", samples.size(), " samples of ", samples.features(),
           " features are over the limit of 20 million numbers in C");
  out.table("samples", samples.matrix().transpose());
  out.open(CText::each("i", samples.size()));
  out.line("const double *sample = samples[i];");
  return CKernel(out, samples.features()).write(step["kernel"]);
}

/// Adds the mean of kernel ridge or of a process at `x` to the array `score`.
inline void write_c_expansion(const Node& model, Index outputs, CText& out) {
  if (!model.has("dual_coef")) reject("this process has not been solved: load it by its type, and export that");
  const bool is_process = model.type() != "kernel_regressor";
  const Matrix alpha =
      is_process ? Matrix(model["dual_coef"].as<Vector>().reshaped(model["dual_coef"].size() / outputs, outputs))
                 : model["dual_coef"].as<Matrix>();
  const Vector constants =
      model.get(is_process ? "means" : "intercept", Vector(Vector::Zero(outputs))).array() + model.get("mean", 0.0);
  out.list("constant", constants);
  out.table("w", alpha.transpose());
  const std::string value = open_c_samples(model, out);
  out.line(CText::each("k", outputs), " score[k] += w[i][k] * ", value, ";");
  out.close();
  out.line(CText::each("k", outputs), " score[k] += constant[k];");
}

}  // namespace ridgeline::detail
