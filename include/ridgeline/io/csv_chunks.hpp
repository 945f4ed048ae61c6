#pragma once

#include <ridgeline/engine/tables/csv_pieces.hpp>
#include <ridgeline/io/column_encoder.hpp>
#include <ridgeline/streaming/chunks.hpp>

namespace ridgeline {

/// What a fit takes from the columns of a CSV file.
struct CsvRoles {
  [[no_unique_address]] detail::ByName by_name{};
  std::string target{};
  /// Empty for ones.
  std::string weights{};
  /// A column that is added to each row's score, and one whose logarithm is; empty for none.
  std::string offset{};
  std::string exposure{};
  /// Makes the features. It leaves out the columns above.
  ColumnEncoder encoder{};
  /// Whether to skip a row that lacks a value which the encoder does not impute. Otherwise that is an error.
  bool drop_incomplete = false;
  /// Told what the encoder finds doubtful.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

/// A CSV file as `Chunks`. If it has categories, or values to impute, it takes one pass to find them.
///
///     ridgeline::CsvChunks rows("trips.csv", {.target = "fare"});
///     auto model = ridgeline::Ridge{}.fit(rows);
///
/// `Label` is `double`, or `std::string` to take the target as text.
template <class Label = double>
class CsvChunks : public Chunks<Label> {
  static constexpr bool is_text = std::same_as<Label, std::string>;
  static_assert(is_text || std::same_as<Label, double>, "a CSV file's labels are double or std::string");

 public:
  CsvChunks(const std::filesystem::path& path, CsvRoles roles, CsvOptions options = {}, ChunkOptions reading = {})
      : CsvChunks(std::make_shared<const File>(detail::CsvPieces(path, std::move(options), std::move(reading)),
                                               std::move(roles))) {}

  /// The first rows, which decided the layout and the columns' types.
  [[nodiscard]] Table head() const { return file_->pieces.head(); }

  /// The map from a table to the features. It goes before the model, in a `PipelineModel`.
  [[nodiscard]] ColumnMap columns() const { return file_->columns; }

  /// One pass for your own use, such as to predict: `use(X, rows)` gets the features of some rows of the file. It
  /// returns the number of incomplete rows that it dropped.
  Eigen::Index for_each(const std::function<void(const Eigen::MatrixXd&, const Table&)>& use) const {
    return file_->for_each(use);
  }

 private:
  struct File {
    File(detail::CsvPieces text, CsvRoles given) : pieces(std::move(text)), roles(std::move(given)) {
      if (roles.target.empty()) detail::reject("a CSV file needs a target");
      needed = {roles.target};
      for (const std::string& name : {roles.weights, roles.offset, roles.exposure}) {
        if (!name.empty()) needed.push_back(name);
      }
      typed.assign(needed.begin() + (is_text ? 1 : 0), needed.end());
      ColumnEncoder& encoder = roles.encoder;
      encoder.drop.insert(encoder.drop.end(), needed.begin(), needed.end());
      for (const auto& entry : encoder.base) encoder.categorical.push_back(entry.first);
      const Table head = pieces.head();
      for (const std::string& name : encoder.columns.empty() ? head.names() : encoder.columns) {
        if (std::count(encoder.drop.begin(), encoder.drop.end(), name) > 0) continue;
        if (!encoder.impute) needed.push_back(name);
        if (std::count(encoder.categorical.begin(), encoder.categorical.end(), name) == 0) typed.push_back(name);
      }
      as_text = encoder.categorical;
      if (is_text) as_text.push_back(roles.target);

      detail::ColumnSurvey survey(encoder, head);
      if (survey.needs_rows())
        pieces.for_each(
            [&](const Table& all) {
              const Table rows = complete(all);
              survey.add(rows, weights_of(rows));
            },
            typed);
      columns = survey.finish(roles.warn);
    }

    [[nodiscard]] Table complete(const Table& rows) const {
      return roles.drop_incomplete ? rows.complete_rows(needed, as_text) : rows;
    }

    [[nodiscard]] Eigen::VectorXd weights_of(const Table& rows) const {
      if (roles.weights.empty()) return {};
      Eigen::VectorXd weights = rows.numbers(roles.weights);
      for (Eigen::Index i = 0; i < weights.size(); ++i) {
        if (weights[i] < 0) detail::TableAccess::fail(rows, i, roles.weights, "is a negative weight");
      }
      return weights;
    }

    Eigen::Index for_each(detail::FunctionRef<void(const Eigen::MatrixXd&, const Table&)> use) const {
      Eigen::Index dropped = 0;
      constexpr Eigen::Index most_entries = 1 << 21;  // indicators can make a matrix far larger than its text
      pieces.for_each(
          [&](const Table& all) {
            const Table rows = complete(all);
            dropped += all.rows() - rows.rows();
            detail::for_blocks({0, rows.rows()}, most_entries / (columns.outputs() + 1) + 1, [&](detail::Range some) {
              detail::Indices wanted = detail::identity_order(some.size);
              for (Eigen::Index& i : wanted) i += some.first;
              const Table part = rows.take_rows(wanted);
              use(columns.transform(part), part);
            });
          },
          typed);
      return dropped;
    }

    detail::CsvPieces pieces;
    CsvRoles roles;
    Names needed;
    Names typed;  // by their cells
    Names as_text;
    ColumnMap columns;
  };

  explicit CsvChunks(std::shared_ptr<const File> file)
      : Chunks<Label>(
            [file](const auto& add) {
              file->for_each([&](const Eigen::MatrixXd& X, const Table& rows) {
                const UpdateOptions options{
                    .weights = file->weights_of(rows),
                    .offset = detail::offset_in(rows, file->roles.offset, file->roles.exposure)};
                if constexpr (is_text) {
                  add(X, rows.labels(file->roles.target), options);
                } else {
                  add(X, rows.numbers(file->roles.target), options);
                }
              });
            },
            {.cache = true}),
        file_(std::move(file)) {}

  std::shared_ptr<const File> file_;
};

}  // namespace ridgeline
