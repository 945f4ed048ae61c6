#pragma once

// The test functions of Moré, Garbow and Hillstrom (1981): their 18 for unconstrained minimization, and the others of
// fixed size that they number up to 18. Each is a sum of squared residuals.

#include <Eigen/Core>
#include <complex>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

namespace test::mgh {

using C = std::complex<double>;
using List = std::vector<C>;

struct Function {
  const char* name;
  std::vector<double> start;
  double least;     ///< the published minimum
  double by_scipy;  ///< where SciPy 1.17's L-BFGS-B ends with ftol = 0 and gtol = 1e-12
  std::function<List(const List&)> residuals;

  /// The gradient is by the complex step, which is exact to rounding.
  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    constexpr double step = 1e-100;
    C sum;
    for (Eigen::Index j = 0; j < x.size(); ++j) {
      List z(x.begin(), x.end());
      z[j] += C(0, step);
      sum = 0;
      for (const C r : residuals(z)) sum += r * r;
      gradient[j] = sum.imag() / step;
    }
    return sum.real();
  }
};

/// f(1), ..., f(count)
inline List each(int count, const std::function<C(double)>& f) {
  List values;
  for (int i = 1; i <= count; ++i) values.push_back(f(i));
  return values;
}

inline C at(const List& x, double i) { return x[static_cast<std::size_t>(i) - 1]; }

inline C sum(const List& x, const std::function<C(double, C)>& term) {
  C total = 0;
  for (std::size_t j = 0; j < x.size(); ++j) total += term(static_cast<double>(j + 1), x[j]);
  return total;
}

inline List rosenbrock(const List& x) {
  List r;
  for (std::size_t j = 0; j < x.size(); j += 2) r.insert(r.end(), {10. * (x[j + 1] - x[j] * x[j]), 1. - x[j]});
  return r;
}

inline List powell_singular(const List& x) {
  List r;
  for (std::size_t j = 0; j < x.size(); j += 4) {
    const C a = x[j + 1] - 2. * x[j + 2];
    const C b = x[j] - x[j + 3];
    r.insert(r.end(), {x[j] + 10. * x[j + 1], std::sqrt(5.) * (x[j + 2] - x[j + 3]), a * a, std::sqrt(10.) * b * b});
  }
  return r;
}

inline List helical_valley(const List& x) {
  const C ratio = x[1] / x[0];
  const C angle(std::atan(ratio.real()), ratio.imag() / (1 + ratio.real() * ratio.real()));
  const C turns = angle / (2 * std::numbers::pi) + (x[0].real() < 0 ? 0.5 : 0.0);
  return {10. * (x[2] - 10. * turns), 10. * (std::sqrt(x[0] * x[0] + x[1] * x[1]) - 1.), x[2]};
}

inline List biggs(const List& x) {
  return each(13, [&](double i) {
    const double t = i / 10;
    const double y = std::exp(-t) - 5 * std::exp(-10 * t) + 3 * std::exp(-4 * t);
    return x[2] * exp(-t * x[0]) - x[3] * exp(-t * x[1]) + x[5] * exp(-t * x[4]) - y;
  });
}

inline List gaussian(const List& x) {
  const List y{.3989, .3521, .2420, .1295, .0540, .0175, .0044, .0009};
  return each(15, [&](double i) {
    return x[0] * exp(-x[1] * ((8 - i) / 2 - x[2]) * ((8 - i) / 2 - x[2]) / 2.) - at(y, std::abs(8 - i) + 1);
  });
}

inline List box(const List& x) {
  return each(10, [&](double i) {
    return exp(-i / 10 * x[0]) - exp(-i / 10 * x[1]) - x[2] * (std::exp(-i / 10) - std::exp(-i));
  });
}

inline List variably_dimensioned(const List& x) {
  List r = each(10, [&](double i) { return at(x, i) - 1.; });
  const C s = sum(x, [](double j, C v) { return j * (v - 1.); });
  r.insert(r.end(), {s, s * s});
  return r;
}

inline List watson(const List& x) {
  List r = each(29, [&](double i) {
    const C s = sum(x, [&](double j, C v) { return v * std::pow(i / 29, j - 1); });
    return sum(x, [&](double j, C v) { return (j - 1) * v * std::pow(i / 29, j - 2); }) - s * s - 1.;
  });
  r.insert(r.end(), {x[0], x[1] - x[0] * x[0] - 1.});
  return r;
}

inline List penalty_one(const List& x) {
  List r = each(10, [&](double i) { return std::sqrt(1e-5) * (at(x, i) - 1.); });
  r.push_back(sum(x, [](double, C v) { return v * v; }) - 0.25);
  return r;
}

inline List penalty_two(const List& x) {
  List r{x[0] - 0.2, sum(x, [](double j, C v) { return (11 - j) * v * v; }) - 1.};
  for (int i = 2; i <= 10; ++i) {
    r.push_back(std::sqrt(1e-5) *
                (exp(at(x, i) / 10.) + exp(at(x, i - 1) / 10.) - std::exp(i / 10.) - std::exp((i - 1) / 10.)));
    r.push_back(std::sqrt(1e-5) * (exp(at(x, i) / 10.) - std::exp(-0.1)));
  }
  return r;
}

inline List brown_and_dennis(const List& x) {
  return each(20, [&](double i) {
    const C a = x[0] + i / 5 * x[1] - std::exp(i / 5);
    const C b = x[2] + x[3] * std::sin(i / 5) - std::cos(i / 5);
    return a * a + b * b;
  });
}

inline List gulf(const List& x) {
  return each(99, [&](double i) {
    const C d = 25 + std::pow(-50 * std::log(i / 100), 2.0 / 3) - x[1];
    return exp(-exp(x[2] * log(d.real() < 0 ? -d : d)) / x[0]) - i / 100;
  });
}

inline List trigonometric(const List& x) {
  const C cosines = sum(x, [](double, C v) { return cos(v); });
  return each(10, [&](double i) { return 10. - cosines + i * (1. - cos(at(x, i))) - sin(at(x, i)); });
}

inline List beale(const List& x) {
  return {1.5 - x[0] * (1. - x[1]), 2.25 - x[0] * (1. - x[1] * x[1]), 2.625 - x[0] * (1. - x[1] * x[1] * x[1])};
}

inline List wood(const List& x) {
  return {10. * (x[1] - x[0] * x[0]),
          1. - x[0],
          std::sqrt(90.) * (x[3] - x[2] * x[2]),
          1. - x[2],
          std::sqrt(10.) * (x[1] + x[3] - 2.),
          (x[1] - x[3]) / std::sqrt(10.)};
}

inline List chebyquad(const List& x) {
  return each(8, [&](double i) {
    const auto polynomial = [&](double, C v) {
      C before = 1;
      C current = 2. * v - 1.;
      for (int degree = 1; degree < i; ++degree) before = std::exchange(current, 2. * (2. * v - 1.) * current - before);
      return current;
    };
    return sum(x, polynomial) / 8. + (std::fmod(i, 2) == 0 ? 1 / (i * i - 1) : 0.0);
  });
}

inline List bard(const List& x) {
  const List y{.14, .18, .22, .25, .29, .32, .35, .39, .37, .58, .73, .96, 1.34, 2.10, 4.39};
  return each(15, [&](double i) { return at(y, i) - x[0] - i / ((16 - i) * x[1] + std::min(i, 16 - i) * x[2]); });
}

inline List meyer(const List& x) {
  const List y{34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744, 8261, 7030, 6005, 5147, 4427, 3820, 3307, 2872};
  return each(16, [&](double i) { return x[0] * exp(x[1] / (45 + 5 * i + x[2])) - at(y, i); });
}

inline List kowalik_and_osborne(const List& x) {
  const List y{.1957, .1947, .1735, .1600, .0844, .0627, .0456, .0342, .0323, .0235, .0246};
  const List u{4, 2, 1, .5, .25, .167, .125, .1, .0833, .0714, .0625};
  return each(11, [&](double i) {
    return at(y, i) - x[0] * at(u, i) * (at(u, i) + x[1]) / (at(u, i) * (at(u, i) + x[2]) + x[3]);
  });
}

inline List osborne(const List& x) {
  const List y{.844, .908, .932, .936, .925, .908, .881, .850, .818, .784, .751, .718, .685, .658, .628, .603, .580,
               .558, .538, .522, .506, .490, .478, .467, .457, .448, .438, .431, .424, .420, .414, .411, .406};
  return each(33, [&](double i) {
    return at(y, i) - x[0] - x[1] * exp(-10 * (i - 1) * x[3]) - x[2] * exp(-10 * (i - 1) * x[4]);
  });
}

inline List powell_badly_scaled(const List& x) { return {1e4 * x[0] * x[1] - 1., exp(-x[0]) + exp(-x[1]) - 1.0001}; }
inline List brown_badly_scaled(const List& x) { return {x[0] - 1e6, x[1] - 2e-6, x[0] * x[1] - 2.}; }
inline List freudenstein_and_roth(const List& x) {
  return {x[0] + ((5. - x[1]) * x[1] - 2.) * x[1] - 13., x[0] + ((x[1] + 1.) * x[1] - 14.) * x[1] - 29.};
}
inline List jennrich_and_sampson(const List& x) {
  return each(10, [&](double i) { return 2 + 2 * i - exp(i * x[0]) - exp(i * x[1]); });
}

inline std::vector<Function> functions() {
  constexpr double overflows = std::numeric_limits<double>::infinity();
  return {
      {"helical valley", {-1, 0, 0}, 0, 2.46381e-30, helical_valley},
      {"Biggs EXP6", {1, 2, 1, 1, 1, 1}, 0, 0.00565565, biggs},
      {"Gaussian", {0.4, 1, 0}, 1.12793e-8, 1.12793e-08, gaussian},
      {"Powell badly scaled", {0, 1}, 0, 8.05365e-08, powell_badly_scaled},
      {"box three-dimensional", {0, 10, 20}, 0, 2.08269e-23, box},
      {"variably dimensioned", {.9, .8, .7, .6, .5, .4, .3, .2, .1, 0}, 0, 2.10774e-30, variably_dimensioned},
      {"Watson", std::vector<double>(9, 0), 1.39976e-6, 1.39976e-06, watson},
      {"penalty I", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, 7.08765e-5, 7.08765e-05, penalty_one},
      {"penalty II", std::vector<double>(10, 0.5), 2.93660e-4, 0.000293661, penalty_two},
      {"Brown badly scaled", {1, 1}, 0, 0, brown_badly_scaled},
      {"Brown and Dennis", {25, 5, -5, -1}, 85822.2, 85822.2, brown_and_dennis},
      {"Gulf", {5, 2.5, 0.15}, 0, 3.55764e-27, gulf},
      {"trigonometric", std::vector<double>(10, 0.1), 0, 2.79506e-05, trigonometric},
      {"extended Rosenbrock", {-1.2, 1, -1.2, 1, -1.2, 1, -1.2, 1, -1.2, 1}, 0, 2.68706e-29, rosenbrock},
      {"extended Powell", {3, -1, 0, 1, 3, -1, 0, 1, 3, -1, 0, 1}, 0, 1.62855e-25, powell_singular},
      {"Beale", {1, 1}, 0, 1.2326e-30, beale},
      {"Wood", {-3, -1, -3, -1}, 0, 4.93531e-30, wood},
      {"Chebyquad",
       {1. / 9, 2. / 9, 3. / 9, 4. / 9, 5. / 9, 6. / 9, 7. / 9, 8. / 9},
       3.51687e-3,
       0.00351687,
       chebyquad},
      {"Freudenstein and Roth", {0.5, -2}, 0, 48.9843, freudenstein_and_roth},
      {"Jennrich and Sampson", {0.3, 0.4}, 124.362, overflows, jennrich_and_sampson},
      {"Bard", {1, 1, 1}, 8.21487e-3, 0.00821488, bard},
      {"Meyer", {0.02, 4000, 250}, 87.9458, 141.782, meyer},
      {"Kowalik and Osborne", {.25, .39, .415, .39}, 3.07505e-4, 0.000307506, kowalik_and_osborne},
      {"Osborne 1", {0.5, 1.5, -1, 0.01, 0.02}, 5.46489e-5, 5.46489e-05, osborne},
  };
}

}  // namespace test::mgh
