// Tables and model files. Only this piece needs other libraries than Eigen.

#include <ridgeline/engine/c_export/c_header.ipp>
#include <ridgeline/engine/files/whole_file.ipp>
#include <ridgeline/engine/model_files/additive.ipp>
#include <ridgeline/engine/model_files/any_model.ipp>
#include <ridgeline/engine/model_files/document.ipp>
#include <ridgeline/engine/model_files/json.ipp>
#include <ridgeline/engine/model_files/kernel_models.ipp>
#include <ridgeline/engine/model_files/kernels.ipp>
#include <ridgeline/engine/model_files/linear_models.ipp>
#include <ridgeline/engine/model_files/maps.ipp>
#include <ridgeline/engine/model_files/processes.ipp>
#include <ridgeline/engine/scoring/record.ipp>
#include <ridgeline/engine/tables/column_encoder.ipp>
#include <ridgeline/engine/tables/column_map.ipp>
#include <ridgeline/engine/tables/column_terms.ipp>
#include <ridgeline/engine/tables/csv.ipp>
#include <ridgeline/engine/tables/csv_chunks.ipp>
#include <ridgeline/engine/tables/libsvm.ipp>
#include <ridgeline/engine/tables/libsvm_chunks.ipp>
#include <ridgeline/engine/tables/table.ipp>

template struct ridgeline::TableEncoder<ridgeline::ColumnMap>;
template struct ridgeline::TableEncoder<ridgeline::MixedMap>;
template struct ridgeline::TableEncoder<ridgeline::SparseMap>;
