#pragma once

// Every kernel, and the operators that combine them.

#include <ridgeline/kernels/composite_kernels.hpp>
#include <ridgeline/kernels/gram_matrix.hpp>
#include <ridgeline/kernels/intersection_kernel.hpp>
#include <ridgeline/kernels/periodic_kernel.hpp>
#include <ridgeline/kernels/product_kernels.hpp>
#include <ridgeline/kernels/string_kernels.hpp>
