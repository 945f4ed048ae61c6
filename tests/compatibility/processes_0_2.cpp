// The names that release 0.2 adds for kernel methods, with the order of their fields.

#include <ridgeline/classification/gaussian_process_classification.hpp>
#include <ridgeline/regression/sparse_gaussian_process.hpp>
#include <ridgeline/ridgeline.hpp>

#include "release_0_1.hpp"

namespace release_0_2 {

TEST_CASE("release 0.2: Gaussian processes") {
  using release_0_1::use;
  const MatrixXd X = VectorXd{{0, 1, 2, 4}};
  const VectorXd y{{1, 3, 2, 2}};
  const rl::SparseGaussianProcessRegressor<rl::GaussianKernel> sparse =
      rl::SparseGaussianProcess{.kernel = {},
                                .noise = 0.1,
                                .noise_bounds = {},
                                .mean = 0.0,
                                .inducing = rl::Inducing(2),
                                .tune = false,
                                .seed = 1}
          .fit(X, y);
  const rl::PosteriorGradient slopes = sparse.gradient(X.row(0));
  CHECK(sparse.inducing_points().rows() == 2);
  use(slopes.mean, slopes.variance, sparse.kernel(), sparse.noise(), sparse.log_evidence(),
      sparse.predict_one(X.row(0)), sparse.predict_marginal(X), sparse.predict_joint(X), sparse.predict_interval(X),
      sparse.sample(X, 1));

  const rl::GaussianProcessOutputs<rl::GaussianKernel> all = rl::GaussianProcess{}.fit_outputs(X, X);
  use(all.predict(X), all.predict_one(X.row(0)), all.outputs(), all.output(0).without({0}), all.log_evidence());

  const rl::GaussianProcessClassifier<rl::GaussianKernel, double, double> classifier =
      rl::GaussianProcessClassification{.kernel = {}, .tune = false, .restarts = 0, .seed = 0}.fit(X, y);
  CHECK(classifier.predict(X).back() == 2);
  use(classifier.classes(), classifier.link(), classifier.kernel(1), classifier.log_evidence(),
      classifier.predict_one(X.row(0)), classifier.decision_function(X), classifier.predict_marginal(X, 1),
      classifier.predict_proba(X), classifier.predict_log_proba(X));

  CHECK(rl::KernelRidge{.kernel = {}, .lambda = 1, .fit_intercept = true, .centers = 2, .seed = 1}
            .fit(X, y)
            .dual_coef()
            .size() == 2);
}

}  // namespace release_0_2
