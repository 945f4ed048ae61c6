// Model files, and `AnyModel`. It needs nlohmann/json and fast_float.

#include <ridgeline/engine/model_files/any_model.ipp>
#include <ridgeline/engine/model_files/document.ipp>
#include <ridgeline/engine/model_files/json.ipp>
#include <ridgeline/engine/model_files/kernel_models.ipp>
#include <ridgeline/engine/model_files/kernels.ipp>
#include <ridgeline/engine/model_files/linear_models.ipp>
#include <ridgeline/engine/model_files/maps.ipp>
#include <ridgeline/engine/model_files/processes.ipp>
