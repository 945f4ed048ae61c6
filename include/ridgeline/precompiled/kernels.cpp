// Samples, kernels and their matrices.

#include <ridgeline/engine/kernels/composite_kernels.ipp>
#include <ridgeline/engine/kernels/erased_kernel.ipp>
#include <ridgeline/engine/kernels/gram_matrix.ipp>
#include <ridgeline/engine/kernels/kernel_expansion.ipp>
#include <ridgeline/engine/kernels/nystrom.ipp>
#include <ridgeline/engine/kernels/periodic_kernel.ipp>
#include <ridgeline/engine/kernels/product_kernels.ipp>
#include <ridgeline/engine/kernels/radial_kernels.ipp>
#include <ridgeline/engine/kernels/samples.ipp>
#include <ridgeline/engine/kernels/string_kernels.ipp>
