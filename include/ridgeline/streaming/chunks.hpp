#pragma once

#include <ridgeline/streaming/fit_rows.hpp>

namespace ridgeline {

/// Rows that a function of yours can give again and again, a chunk at a time. A fit holds one chunk in memory.
///
///     ridgeline::Chunks<std::string> rows([&](const auto& add) {
///       for (int day = 0; day < days; ++day) add(features_of(day), labels_of(day));
///     });
///     auto model = ridgeline::LogisticRegression{}.fit(rows);
///
/// Each call must give the same chunks, in any order. `Label` is the type of a target, and `Scalar` is the model's.
template <class Label = double, std::floating_point Scalar = double>
class Chunks : detail::RowSourceBase {
  using Use = detail::FunctionRef<void(const detail::RawChunk&, const std::vector<Label>&)>;

 public:
  /// What your function gives its chunks to.
  class Sink {
   public:
    /// `X` is a matrix of any kind.
    template <DesignMatrix Data, Labels Y>
    void operator()(const Data& X, const Y& y, const UpdateOptions& options = {}) const {
      static_assert(std::same_as<detail::LabelOf<Y>, Label>, "y must hold the type that Chunks<Label> names");
      try {
        detail::offer(X, detail::label_list(y), options.weights, options.offset, use_);
      } catch (const InvalidArgument& error) {
        detail::reject("in the chunk that starts at ", detail::at_row(rows_), ": ", error.what());
      }
      rows_ += X.rows();
    }

   private:
    friend Chunks;
    explicit Sink(Use use) : use_(use) {}

    Use use_;
    mutable Eigen::Index rows_ = 0;
  };

  explicit Chunks(std::function<void(const Sink&)> read) : read_(std::move(read)) {
    if (!read_) detail::reject("Chunks needs a function that reads them");
  }

  /// For the readers of files.
  Chunks(std::function<void(const Sink&)> read, detail::Rereading rereading) : Chunks(std::move(read)) {
    rereading_ = rereading;
  }

 private:
  template <class Request>
  friend auto fit_source(const Request& request, const Chunks& chunks, const FitOptions& options,
                         const detail::Team& team = detail::Team()) {
    detail::check_no_weights(options);
    return detail::fit_rows<Scalar, std::vector<Label>>(
        request, [&](Use use) { chunks.feed(use); }, team, chunks.rereading_, options);
  }

  void feed(Use use) const { read_(Sink(use)); }

  std::function<void(const Sink&)> read_;
  detail::Rereading rereading_ = detail::Rereading::plain;
};

}  // namespace ridgeline
