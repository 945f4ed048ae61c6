// Errors, threads and checks; views of X and the designs on them; and the library's own losses.

#include <ridgeline/engine/design/column_extremes.ipp>
#include <ridgeline/engine/design/dense_view.ipp>
#include <ridgeline/engine/design/make_design.ipp>
#include <ridgeline/engine/design/scores.ipp>
#include <ridgeline/engine/design/sparse_input.ipp>
#include <ridgeline/engine/inputs/bounds.ipp>
#include <ridgeline/engine/inputs/class_weights.ipp>
#include <ridgeline/engine/inputs/fit_options.ipp>
#include <ridgeline/engine/inputs/input_form.ipp>
#include <ridgeline/engine/inputs/labels.ipp>
#include <ridgeline/engine/inputs/length_scale.ipp>
#include <ridgeline/engine/inputs/mixed_matrix.ipp>
#include <ridgeline/engine/linalg/compressed.ipp>
#include <ridgeline/engine/linalg/index_set.ipp>
#include <ridgeline/engine/linalg/line.ipp>
#include <ridgeline/engine/losses/constraint.ipp>
#include <ridgeline/engine/losses/elastic_net_penalty.ipp>
#include <ridgeline/engine/losses/link.ipp>
#include <ridgeline/engine/losses/logistic_loss.ipp>
#include <ridgeline/engine/losses/loss_function.ipp>
#include <ridgeline/engine/losses/penalty_weights.ipp>
#include <ridgeline/engine/losses/poisson_loss.ipp>
#include <ridgeline/engine/losses/simplex.ipp>
#include <ridgeline/engine/losses/softmax_loss.ipp>
#include <ridgeline/engine/losses/sparsemax_loss.ipp>
#include <ridgeline/engine/support/checks.ipp>
#include <ridgeline/engine/support/error.ipp>
#include <ridgeline/engine/support/heartbeat.ipp>
#include <ridgeline/engine/support/memory.ipp>
#include <ridgeline/engine/support/message.ipp>
#include <ridgeline/engine/support/random.ipp>
#include <ridgeline/engine/support/report.ipp>
#include <ridgeline/engine/support/threads.ipp>
#include <ridgeline/engine/support/warnings.ipp>
#include <ridgeline/losses/absolute_loss.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/losses/exponential_loss.hpp>
#include <ridgeline/losses/gamma_loss.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
#include <ridgeline/losses/huber_loss.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/losses/negative_binomial_loss.hpp>
#include <ridgeline/losses/poisson_loss.hpp>
#include <ridgeline/losses/probit_loss.hpp>
#include <ridgeline/losses/quantile_loss.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/losses/squared_margin_loss.hpp>
#include <ridgeline/losses/tweedie_loss.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/views/erased_loss.hpp>

namespace ridgeline::detail {

#define RIDGELINE_DETAIL_INSTANTIATE(L)                               \
  template std::shared_ptr<const LossFunction> erased_loss(const L&); \
  template std::shared_ptr<const ModelLoss> model_loss(const L&);
RIDGELINE_DETAIL_FOR_EACH_LOSS(RIDGELINE_DETAIL_INSTANTIATE)
#undef RIDGELINE_DETAIL_INSTANTIATE

}  // namespace ridgeline::detail
