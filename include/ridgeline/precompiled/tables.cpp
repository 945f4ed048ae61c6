// Reading and writing tables, and turning them into features. It needs fast_float.

#include <ridgeline/engine/files/whole_file.ipp>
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
