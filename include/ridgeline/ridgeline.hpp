#pragma once

// All of Ridgeline that needs only Eigen. Each of these headers also stands alone.

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/models/model_of.hpp>
#include <ridgeline/optim/lbfgs.hpp>
#include <ridgeline/optim/minimize.hpp>
#include <ridgeline/optim/newton.hpp>
#include <ridgeline/regression/elastic_net.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/lasso_path.hpp>
#include <ridgeline/regression/least_squares.hpp>
#include <ridgeline/regression/ridge.hpp>
