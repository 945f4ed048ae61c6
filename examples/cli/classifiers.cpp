#include "choose.hpp"

namespace cli {

Fitters classifiers() {
  return {{"logistic", fit_by_flags<rl::LogisticRegression, rl::LogisticRegressionCV<>>},
          {"probit", fit_on_path<rl::ProbitLoss>},
          {"ordinal", fit_on_path<rl::OrdinalLoss>},
          {"softmax", fit_by_flags<rl::SoftmaxRegression>},
          {"sparsemax", fit_by_flags<rl::SparsemaxRegression>},
          {"svm", fit_by_flags<rl::LinearSVM>},
          {"perceptron", fit<rl::Perceptron>},
          {"lda", fit<rl::LinearDiscriminant>},
          {"bayesian-logistic", fit_by_flags<rl::BayesianLogisticRegression, void>},
          {"bernoulli-nb", fit<rl::BinomialNaiveBayes>},
          {"multinomial-nb", fit<rl::MultinomialNaiveBayes>},
          {"poisson-nb", fit<rl::PoissonNaiveBayes>},
          {"exponential-nb", fit<rl::ExponentialNaiveBayes>}};
}

}  // namespace cli
