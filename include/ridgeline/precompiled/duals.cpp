// The algorithms for losses with a kink.

#include <ridgeline/engine/dual/algorithms.ipp>
