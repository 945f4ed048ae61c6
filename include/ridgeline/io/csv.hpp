#pragma once

#include <ridgeline/io/column_encoder.hpp>
#include <ridgeline/io/csv_options.hpp>
#include <ridgeline/io/whole_file.hpp>

namespace ridgeline {

/// The table in a CSV file's bytes. `source` names it in messages.
[[nodiscard]] Table parse_csv(std::string bytes, const CsvOptions& options = {},
                              const std::string& source = "the text");

///     auto table = ridgeline::read_csv("houses.csv");
///     Eigen::VectorXd y = table.numbers("price");
[[nodiscard]] Table read_csv(const std::filesystem::path& path, const CsvOptions& options = {});

[[nodiscard]] Table read_csv(std::istream& in, const CsvOptions& options = {});

/// With a header, and each number in the fewest digits that give it back. Text that starts like a formula gets a
/// leading apostrophe.
void write_csv(std::ostream& out, const std::vector<CsvColumn>& columns);

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/tables/csv.ipp>
#endif
