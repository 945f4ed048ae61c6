// Feature maps.

#include <ridgeline/engine/features/bag_of_words.ipp>
#include <ridgeline/engine/features/feature_hasher.ipp>
#include <ridgeline/engine/features/feature_map.ipp>
#include <ridgeline/engine/features/legendre_features.ipp>
#include <ridgeline/engine/features/one_hot.ipp>
#include <ridgeline/engine/features/polynomial_features.ipp>
#include <ridgeline/engine/features/radial_features.ipp>
#include <ridgeline/engine/features/random_features.ipp>
#include <ridgeline/engine/features/spline_features.ipp>
#include <ridgeline/engine/features/standardizer.ipp>
