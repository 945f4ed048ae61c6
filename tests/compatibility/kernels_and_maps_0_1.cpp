#include "release_0_1.hpp"

namespace release_0_1 {

TEST_CASE("0.1: kernels") {
  const rl::Bounds wide{0.1, 10};
  const rl::LengthScale lengths{1, 2};
  use(wide.lower(), wide.upper(), wide.is_fixed(), lengths.size(), lengths[1]);
  const rl::GaussianKernel gaussian{
      .length_scale = lengths, .length_scale_bounds = wide, .variance = 1, .variance_bounds = wide};
  const rl::SumKernel sum = gaussian + rl::MaternKernel{.nu = 1.5, .length_scale = 1};
  const rl::ProductKernel product = rl::RationalQuadraticKernel{.alpha = 1, .alpha_bounds = wide} *
                                    rl::PeriodicKernel{.period = 1, .period_bounds = wide};
  use(sum.left, product.right, rl::gram_matrix(sum + product, X), rl::gram_matrix(2 * rl::LinearKernel{.A = X}, X, X));
  use(rl::PolynomialKernel{.degree = 2, .offset = 1, .offset_bounds = wide}(ones, ones),
      rl::ConstantKernel{.variance = 2}(ones, ones), rl::IntersectionKernel{}(words, words),
      rl::SpectrumKernel{.length = 2}(words[0], words[1]),
      rl::AllSubstringsKernel{.decay = 0.5, .decay_bounds = {0, 1}}(words[0], words[1]));

  const rl::KernelRidge ridge{.kernel = gaussian, .lambda = 1, .fit_intercept = false};
  const rl::KernelRegressor<rl::GaussianKernel, double, 1> model = ridge.fit(X, y);
  const decltype(model)::Values values = model.predict(X);
  const decltype(model)::Value value = model.predict_one(ones);
  CHECK(test::error(model.dual_coef(), y - values) < 1e-12);
  use(value, model.kernel(), model.inputs(), model.intercept(), model.report(), ridge.leave_one_out(X, y));

  const rl::GaussianProcess process{
      .kernel = gaussian, .noise = 1, .noise_bounds = wide, .mean = 0.0, .tune = true, .restarts = 0, .seed = 0};
  const rl::GaussianProcessRegressor<rl::GaussianKernel, double> posterior = process.fit(X, y);
  const rl::Evidence evidence = process.evidence(X, y);
  const auto [mean, variance] = rl::Marginal<double>(posterior.predict_marginal(X, rl::Noise::excluded));
  const rl::Joint<double> joint = posterior.predict_joint(X);
  use(evidence.value, evidence.gradient, evidence.names, mean, variance, joint.mean, joint.covariance,
      process.sample_prior(X, 1, 0), rl::TargetMean{});
  use(posterior.kernel(), posterior.noise(), posterior.inputs(), posterior.log_evidence(), posterior.predict(X),
      posterior.predict_one(ones), posterior.sample(X, 1, 0), posterior.updated(X, y),
      posterior.predict_interval(X, 0.9),
      rl::Pipeline{rl::Standardizer{}, process}.fit(X, y).predict_joint(X, rl::Noise::included));
}

TEST_CASE("0.1: feature maps") {
  const auto checked = [](const auto& map, const auto& input) {
    CHECK(map.transform(input).cols() == map.outputs());
    CHECK(std::ssize(map.names(rl::Names(map.inputs(), "x"))) == map.outputs());
    return map;
  };
  const rl::ScalingMap scaling = checked(rl::Standardizer{.center = true}.fit(X), X);
  const rl::PolynomialMap powers = checked(rl::PolynomialFeatures{.degree = 2, .interactions_only = true}.fit(X), X);
  const rl::LegendreMap legendre = checked(rl::LegendreFeatures{.degree = 2}.fit(X), X);
  const rl::SplineMap splines = checked(rl::SplineFeatures{.degree = 2, .knots = 3, .quantiles = true}.fit(X), X);
  const rl::RadialMap radial = checked(
      rl::RadialFeatures{.basis = rl::RadialBasis::thin_plate, .count = 3, .centers = {}, .widths = {1}}.fit(X), X);
  const rl::ProjectionMap waves =
      checked(rl::RandomFourierFeatures{.count = 3, .length_scale = 1, .variance = 1, .seed = 1}.fit(X), X);
  const rl::NystromMap<rl::GaussianKernel> nystrom =
      checked(rl::Nystrom{.kernel = rl::GaussianKernel{}, .count = 3, .seed = 1}.fit(X), X);
  const rl::OneHotMap codes =
      checked(rl::OneHot{.columns = {0}, .drop_first = true, .unseen = rl::Unseen::reject}.fit(X), X);
  const rl::CategoryMap<std::string> kinds = checked(rl::OneHot{.unseen = rl::Unseen::ignore}.fit(words), words);
  const rl::TermMap terms = checked(rl::BagOfWords{.min_ngram = 1,
                                                   .max_ngram = 2,
                                                   .lowercase = true,
                                                   .min_length = 1,
                                                   .min_texts = 0,
                                                   .weight = rl::TermWeight::tf_idf}
                                        .fit(words),
                                    words);
  checked(rl::RandomReLUFeatures{.count = 3, .length_scale = 1, .offset = 1, .seed = 1}.fit(X), X);
  use(rl::ScalingMap(scaling.center(), scaling.scale()),
      rl::PolynomialMap(2, powers.degree(), powers.interactions_only()),
      rl::LegendreMap(legendre.center(), legendre.radius(), legendre.degree()),
      rl::SplineMap(splines.knots(), splines.degree()),
      rl::RadialMap(radial.basis(), radial.centers(), radial.widths()),
      rl::ProjectionMap(waves.activation(), waves.directions(), waves.offsets(), waves.amplitude()),
      rl::OneHotMap(2, rl::OneHotMap::Columns(codes.columns())),
      rl::CategoryMap(kinds.categories(), kinds.drop_first(), kinds.unseen()),
      rl::TermMap(terms.settings(), terms.names(), terms.idf()), nystrom.kernel());
  use(rl::RadialBasis::gaussian, rl::Activation::cosine, rl::Activation::relu, rl::TermWeight::count,
      rl::TermWeight::presence);
}

}  // namespace release_0_1
