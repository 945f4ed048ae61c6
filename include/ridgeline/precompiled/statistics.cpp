// Selection; rows in chunks and on other ranks; and the generative classifiers.

#include <ridgeline/engine/classifiers/discriminant.ipp>
#include <ridgeline/engine/classifiers/naive_bayes.ipp>
#include <ridgeline/engine/classifiers/svm.ipp>
#include <ridgeline/engine/design/erased_matrix.ipp>
#include <ridgeline/engine/losses/huber_loss.ipp>
#include <ridgeline/engine/losses/negative_binomial_loss.ipp>
#include <ridgeline/engine/losses/tweedie_loss.ipp>
#include <ridgeline/engine/selection/solve_at_chosen_lambda.ipp>
#include <ridgeline/engine/solve/estimate_scale.ipp>

#include <ridgeline/engine/selection/choose_lambda.ipp>
#include <ridgeline/engine/selection/cross_validate.ipp>
#include <ridgeline/engine/selection/folds.ipp>
#include <ridgeline/engine/selection/metrics.ipp>
#include <ridgeline/engine/selection/ranking.ipp>
#include <ridgeline/engine/selection/ridge_cv.ipp>
#include <ridgeline/engine/selection/score.ipp>
#include <ridgeline/engine/streaming/chunk.ipp>
#include <ridgeline/engine/streaming/communicator.ipp>
#include <ridgeline/engine/streaming/streaming.ipp>
#include <ridgeline/engine/streaming/summary.ipp>
