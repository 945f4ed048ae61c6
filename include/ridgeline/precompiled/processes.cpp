// Gaussian processes, kernel ridge, and the posteriors of linear models.

#include <ridgeline/engine/posterior/bayesian_classifier.ipp>
#include <ridgeline/engine/posterior/bayesian_linear_regression.ipp>
#include <ridgeline/engine/posterior/bayesian_logistic_regression.ipp>
#include <ridgeline/engine/posterior/bayesian_regressor.ipp>
#include <ridgeline/engine/posterior/linear_posterior.ipp>
#include <ridgeline/engine/processes/gaussian_process.ipp>
#include <ridgeline/engine/processes/gaussian_process_classification.ipp>
#include <ridgeline/engine/processes/kernel_ridge.ipp>
#include <ridgeline/engine/processes/kernel_source.ipp>
#include <ridgeline/engine/processes/latent_processes.ipp>
#include <ridgeline/engine/processes/process_posterior.ipp>
#include <ridgeline/engine/processes/sparse_gaussian_process.ipp>
