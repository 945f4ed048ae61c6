// Errors, threads and checks; views of X, and the designs on them.

#include <ridgeline/engine/design/dense_view.ipp>
#include <ridgeline/engine/design/make_design.ipp>
#include <ridgeline/engine/design/scores.ipp>
#include <ridgeline/engine/design/sparse_input.ipp>
#include <ridgeline/engine/inputs/bounds.ipp>
#include <ridgeline/engine/inputs/class_weights.ipp>
#include <ridgeline/engine/inputs/fit_options.ipp>
#include <ridgeline/engine/inputs/input_form.ipp>
#include <ridgeline/engine/inputs/length_scale.ipp>
#include <ridgeline/engine/inputs/mixed_matrix.ipp>
#include <ridgeline/engine/linalg/compressed.ipp>
#include <ridgeline/engine/linalg/index_set.ipp>
#include <ridgeline/engine/linalg/line.ipp>
#include <ridgeline/engine/support/checks.ipp>
#include <ridgeline/engine/support/error.ipp>
#include <ridgeline/engine/support/heartbeat.ipp>
#include <ridgeline/engine/support/memory.ipp>
#include <ridgeline/engine/support/message.ipp>
#include <ridgeline/engine/support/random.ipp>
#include <ridgeline/engine/support/threads.ipp>
#include <ridgeline/engine/support/warnings.ipp>
