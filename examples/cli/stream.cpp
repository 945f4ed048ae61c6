// `fit --stream`

#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>

#include "fitters.hpp"
#include "pass_meter.hpp"

namespace cli {
namespace {

using Stream = std::variant<rl::Chunks<double>, rl::Chunks<std::string>>;

/// Counts the rows of a pass, and scales them once `prepared` has a scaling.
template <class Label, class ForEach>
rl::Chunks<Label> stream_of(Prepared& prepared, const ForEach& for_each) {
  return rl::Chunks<Label>(
      [&prepared, for_each](const auto& add) {
        prepared.rows = 0;
        for_each([&](const auto& X, const auto& y, const Eigen::VectorXd& weights) {
          const rl::UpdateOptions options{.weights = weights};
          prepared.rows += X.rows();
          prepared.scaling ? add(prepared.scaling->transform(X), y, options) : add(X, y, options);
        });
      },
      rl::detail::Rereading::costly);
}

/// `Read` is how the file is told to take the target, which decides the rows that lack one.
template <class Read>
Stream open_csv(const Flags& flags, Prepared& prepared, const rl::ChunkOptions& reading) {
  const rl::CsvRoles roles{.target = flags.target,
                           .weights = flags.weights,
                           .encoder = encoder_of(flags),
                           .drop_incomplete = flags.missing != "error",
                           .warn = prepared.problem.options.warn};
  const rl::CsvChunks<Read> file(path_of(flags.file), roles, flags.csv, reading);
  for (const std::string& text : file.head().notes()) prepared.notes.push_back(text);

  prepared.columns = file.columns();
  prepared.problem.features = prepared.columns->names();
  prepared.info.target = flags.target;

  const auto with = [&](auto target_of) {
    return [file, target_of, &flags, &prepared](const auto& use) {
      prepared.dropped = file.for_each([&](const Eigen::MatrixXd& X, const rl::Table& rows) {
        use(X, target_of(rows), flags.weights.empty() ? Eigen::VectorXd() : rows.numbers(flags.weights));
      });
    };
  };
  const bool is_text = !file.head().is_numeric(flags.target) ||
                       std::count(flags.categorical.begin(), flags.categorical.end(), flags.target) > 0;
  if (std::same_as<Read, std::string> && is_text) {
    return stream_of<std::string>(prepared,
                                  with([&flags](const rl::Table& rows) { return rows.labels(flags.target); }));
  }
  return stream_of<double>(prepared, with([&flags](const rl::Table& rows) { return rows.numbers(flags.target); }));
}

Stream open_stream(const Flags& flags, Prepared& prepared, const rl::ChunkOptions& reading) {
  if (flags.file == "-") throw rl::InvalidArgument("--stream needs a file that it can read again, and not stdin");
  std::string top(2000, '\0');
  if (std::filesystem::is_regular_file(path_of(flags.file)))
    std::ifstream(path_of(flags.file), std::ios::binary).read(top.data(), std::ssize(top));
  if (std::filesystem::is_regular_file(path_of(flags.file)) && is_libsvm(flags, top)) {
    const rl::LibsvmChunks file(path_of(flags.file), {}, reading);
    prepared.problem.features = libsvm_names(file.features(), file.first_index());
    prepared.info.first_index = file.first_index();
    return stream_of<double>(prepared, [file](const auto& use) {
      file.for_each([&](const rl::LibsvmData& data) { use(data.X, data.y, Eigen::VectorXd()); });
    });
  }
  return classifiers().contains(flags.model) ? open_csv<std::string>(flags, prepared, reading)
                                             : open_csv<double>(flags, prepared, reading);
}

template <class Estimator>
Fitted fit_chunks(const Flags& flags, Prepared& prepared) {
  const auto estimator = configured<Estimator>(flags);
  PassMeter meter;
  const Stream stream = open_stream(flags, prepared, {.on_read = [&](double share) { meter.show(share); }});
  const auto fit_to = [&](const auto& chunks) {
    if (flags.standardize) prepared.scaling = rl::Standardizer{}.fit(chunks);
    return describe(estimator.fit(chunks, prepared.problem.options));
  };
  Fitted fitted;
  if constexpr (requires { estimator.class_weights; }) {
    fitted = std::visit(fit_to, stream);
  } else {
    fitted = fit_to(std::get<0>(stream));
  }
  fitted.report.solver += ", " + std::to_string(meter.passes()) + (meter.passes() == 1 ? " pass" : " passes");
  return fitted;
}

}  // namespace

Fitted fit_stream(const Flags& flags, Prepared& prepared) {
  static const std::map<std::string, Fitted (*)(const Flags&, Prepared&)> fitters{
      {"least-squares", fit_chunks<rl::LeastSquares<>>},
      {"ridge", fit_chunks<rl::Ridge<>>},
      {"lasso", fit_chunks<rl::Lasso<>>},
      {"elastic-net", fit_chunks<rl::ElasticNet<>>},
      {"logistic", fit_chunks<rl::LogisticRegression<>>},
      {"softmax", fit_chunks<rl::SoftmaxRegression<>>}};
  if (!fitters.contains(flags.model)) refuse(flags, "--stream");
  if (flags.lambda == "cv") throw rl::InvalidArgument("--stream needs a number for --lambda");
  if (flags.optimizer != "auto") throw rl::InvalidArgument("--stream needs the optimizer auto");
  return fitters.at(flags.model)(flags, prepared);
}

}  // namespace cli
