#pragma once

// Feature maps in C. Each reads the array `x`, and writes the array `z`, which starts as zeros. `failure` is the
// statement for a row that has no prediction.

#include <ridgeline/engine/c_export/c_kernels.hpp>
#include <ridgeline/io/codecs/maps.hpp>

namespace ridgeline::detail {

inline void write_c_map(const ScalingMap& map, CText& out) {
  out.list("center", map.center());
  out.list("scale", map.scale());
  out.line(CText::each("j", map.inputs()), " z[j] = (x[j] - center[j]) / scale[j];");
}

inline void write_c_map(const SelectionMap& map, CText& out) {
  for (Index at = 0; const Index j : map.columns()) out.line("z[", at++, "] = x[", j, "];");
}

inline void write_c_map(const PolynomialMap& map, CText& out) {
  const Index p = map.inputs();
  out.line("long first[", p + 1, "]; /* of the last degree's products with no factor before x[j] */");
  out.line("long next = ", p, ";");
  out.line(CText::each("j", p), " z[first[j] = j] = x[j];");
  out.open(CText::each("degree", map.degree() - 1));
  out.line("const long end = first[", p, "] = next;");
  out.open(CText::each("j", p));
  out.line("long from = first[j", map.interactions_only() ? " + 1" : "", "];");
  out.line("for (first[j] = next; from < end; ++from) z[next++] = z[from] * x[j];");
  out.close();
  out.close();
}

inline void write_c_map(const LegendreMap& map, CText& out) {
  out.list("center", map.center());
  out.list("radius", map.radius());
  out.open(CText::each("j", map.inputs()));
  out.line("const double t = (x[j] - center[j]) / radius[j];");
  out.line("double before = 1, now = t;");
  out.open("for (int k = 1; k <= ", map.degree(), "; ++k)");
  out.line("const double next = ((2.0 * k + 1) * t * now - k * before) / (k + 1.0);");
  out.line("z[j * ", map.degree(), " + k - 1] = before = now;");
  out.line("now = next;");
  out.close();
  out.close();
}

/// By the recurrence of Cox and de Boor, on the knots with each end repeated.
inline void write_c_splines(std::vector<double> knots, const SplineMap& map, Index column, Index first, CText& out) {
  const Index degree = map.degree();
  const Index spans = std::ssize(knots) - 1;
  const double low = knots.front();
  const double high = knots.back();
  knots.insert(knots.begin(), degree, low);
  knots.insert(knots.end(), degree, high);
  out.open();
  out.list("knots", as_vector(knots));
  out.line("const double u = fmin(fmax(x[", column, "], ", c_double(low), "), ", c_double(high), ");");
  out.line("double b[", degree + 1, "] = {1};");
  out.line("long span = 0;");
  out.line("while (span < ", spans - 1, " && knots[span + ", degree + 1, "] <= u) ++span;");
  out.open("for (int k = 1; k <= ", degree, "; ++k)");
  out.line("double carried = 0;");
  out.open("for (int r = 0; r < k; ++r)");
  out.line("const double low = knots[span + r - k + ", degree + 1, "], high = knots[span + r + ", degree + 1, "];");
  out.line("const double share = b[r] / (high - low);");
  out.line("b[r] = carried + (high - u) * share;");
  out.line("carried = (u - low) * share;");
  out.close();
  out.line("b[k] = carried;");
  out.close();
  out.line(CText::each("r", degree + 1), map.drop_first() ? " if (span + r > 0)" : "", " z[",
           first - (map.drop_first() ? 1 : 0), " + span + r] = b[r];");
  out.close();
}

inline void write_c_map(const SplineMap& map, CText& out) {
  Index first = 0;
  for (Index column = 0; const std::vector<double>& knots : map.knots()) {
    knots.empty() ? out.line("z[", first, "] = x[", column, "];") : write_c_splines(knots, map, column, first, out);
    first += knots.empty() ? 1 : std::ssize(knots) + map.degree() - (map.drop_first() ? 2 : 1);
    ++column;
  }
}

inline void write_c_map(const RadialMap& map, CText& out) {
  out.table("centers", map.centers().transpose());
  out.list("width", map.widths());
  out.list("stretch", map.stretch());
  out.open(CText::each("i", map.outputs()));
  out.line("double sum = 0;");
  out.open(CText::each("j", map.inputs()));
  out.line("const double d = (x[j] - centers[i][j]) * stretch[j] / width[i];");
  out.line("sum += d * d;");
  out.close();
  out.line("z[i] = ", map.basis() == RadialBasis::gaussian ? "exp(-sum);" : "sum > 0 ? sum * log(sum) / 2 : 0;");
  out.close();
}

inline void write_c_map(const ProjectionMap& map, CText& out) {
  out.table("directions", map.directions());
  out.list("shift", map.offsets());
  out.open(CText::each("i", map.outputs()));
  out.line("double sum = 0;");
  out.line(CText::each("j", map.inputs()), " sum += directions[i][j] * x[j];");
  out.line("z[i] = ", c_double(map.amplitude()),
           map.activation() == Activation::cosine ? " * cos(sum + shift[i]);" : " * fmax(sum + shift[i], 0);");
  out.close();
}

inline void write_c_one_hot(const OneHotMap& map, const std::string& failure, CText& out) {
  const OneHotMap::Columns columns = map.columns();
  for (Index j = 0, first = 0; j < map.inputs(); ++j) {
    if (!columns.contains(j)) {
      out.line("z[", first++, "] = x[", j, "];");
      continue;
    }
    const CategoryMap<double>& own = columns.at(j);
    const Index count = std::ssize(own.categories());
    out.open();
    out.list("categories", as_vector(own.categories()));
    out.line("long k = 0;");
    out.line("while (k < ", count, " && categories[k] != x[", j, "]) ++k;");
    if (own.unseen() == Unseen::reject) out.line("if (k == ", count, ") ", failure);
    out.line("if (", own.drop_first() ? "k > 0 && " : "", "k < ", count, ") z[", first - (own.drop_first() ? 1 : 0),
             " + k] = 1;");
    out.close();
    first += own.outputs();
  }
}

inline void write_c_nystrom(const Node& step, Index count, CText& out) {
  out.table("factor", read_triangle(step["factor"], count).transpose());
  const std::string value = open_c_samples(step, out);
  out.line("z[i] = ", value, ";");
  out.line("for (long j = 0; j < i; ++j) z[i] -= factor[i][j] * z[j];");
  out.line("z[i] /= factor[i][i];");
  out.close();
}

inline void write_c_step(const Node& step, Index outputs, const std::string& failure, CText& out) {
  const std::string type = step.type();
  if (type == "scaling") return write_c_map(step.as<ScalingMap>(), out);
  if (type == "selection") return write_c_map(step.as<SelectionMap>(), out);
  if (type == "polynomial") return write_c_map(step.as<PolynomialMap>(), out);
  if (type == "legendre") return write_c_map(step.as<LegendreMap>(), out);
  if (type == "spline") return write_c_map(step.as<SplineMap>(), out);
  if (type == "radial") return write_c_map(step.as<RadialMap>(), out);
  if (type == "projection") return write_c_map(step.as<ProjectionMap>(), out);
  if (type == "one_hot") return write_c_one_hot(step.as<OneHotMap>(), failure, out);
  if (type == "nystrom") return write_c_nystrom(step, outputs, out);
  reject("the feature map ", in_quotes(type), " cannot be exported to C");
}

}  // namespace ridgeline::detail
