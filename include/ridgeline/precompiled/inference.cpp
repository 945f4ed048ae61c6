// Standard errors, tests and intervals.

#include <ridgeline/engine/inference/coefficient_table.ipp>
#include <ridgeline/engine/inference/cox_summary.ipp>
#include <ridgeline/engine/inference/effect_keys.ipp>
#include <ridgeline/engine/inference/glm_summary.ipp>
#include <ridgeline/engine/inference/instrumental_inference.ipp>
#include <ridgeline/engine/inference/interval.ipp>
#include <ridgeline/engine/inference/joint_test.ipp>
#include <ridgeline/engine/inference/least_squares_inference.ipp>
#include <ridgeline/engine/inference/marginal_effects.ipp>
#include <ridgeline/engine/inference/ordinal_summary.ipp>
#include <ridgeline/engine/inference/quantile_summary.ipp>
#include <ridgeline/engine/inference/softmax_summary.ipp>
#include <ridgeline/engine/inference/table_tests.ipp>
