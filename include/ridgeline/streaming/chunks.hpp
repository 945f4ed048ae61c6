#pragma once

#include <ridgeline/streaming/fit_rows.hpp>

namespace ridgeline {

/// The second argument of the constructor of `Chunks`.
struct SourceOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// For rows that are costly to make, such as by parsing text: a fit that takes several passes asks for them once, and
  /// keeps their numbers in a temporary file.
  bool cache = false;
};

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
        detail::reject("in the chunk that starts at row ", rows_, ": ", error.parts());
      }
      rows_ += X.rows();
    }

   private:
    friend Chunks;
    explicit Sink(Use use) : use_(use) {}

    Use use_;
    mutable Eigen::Index rows_ = 0;
  };

  explicit Chunks(std::function<void(const Sink&)> read, const SourceOptions& options = {})
      : read_(std::move(read)), rereading_(options.cache ? detail::Rereading::costly : detail::Rereading::plain) {
    if (!read_) detail::reject("Chunks needs a function that reads them");
  }

 protected:
  /// For a file. `open` begins each fit, so that its ranks can agree on how to read their files.
  Chunks(std::function<void(const Sink&)> read, const SourceOptions& options,
         std::function<void(const detail::Communicator&)> open)
      : Chunks(std::move(read), options) {
    open_ = std::move(open);
  }

 private:
  template <class Request>
  friend auto fit_source(const Request& request, const Chunks& chunks, const FitOptions& options,
                         const detail::Communicator& ranks = detail::Communicator()) {
    detail::check_no_weights(options);
    if (chunks.open_) chunks.open_(ranks);
    return detail::fit_rows<Scalar, std::vector<Label>>(
        request, [&](Use use) { chunks.feed(use); }, ranks, chunks.rereading_, options);
  }

  void feed(Use use) const { read_(Sink(use)); }

  std::function<void(const Sink&)> read_;
  std::function<void(const detail::Communicator&)> open_;
  detail::Rereading rereading_;
};

}  // namespace ridgeline
