// Metrics, cross-validation and inference.

#include <ridgeline/engine/design/erased_matrix.ipp>
#include <ridgeline/engine/inference/coefficient_table.ipp>
#include <ridgeline/engine/inference/glm_inference.ipp>
#include <ridgeline/engine/inference/interval.ipp>
#include <ridgeline/engine/inference/least_squares_inference.ipp>
#include <ridgeline/engine/inference/logistic_inference.ipp>
#include <ridgeline/engine/selection/choose_lambda.ipp>
#include <ridgeline/engine/selection/cross_validate.ipp>
#include <ridgeline/engine/selection/folds.ipp>
#include <ridgeline/engine/selection/metrics.ipp>
#include <ridgeline/engine/selection/ridge_cv.ipp>
#include <ridgeline/engine/selection/score.ipp>
