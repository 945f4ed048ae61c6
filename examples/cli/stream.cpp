// `fit --stream`

#include <fstream>
#include <ridgeline/io/csv_chunks.hpp>
#include <ridgeline/io/libsvm_chunks.hpp>

#include "columns.hpp"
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
        for_each([&](const auto& X, const auto& y, const rl::UpdateOptions& options) {
          prepared.rows += X.rows();
          prepared.scaling ? add(prepared.scaling->transform(X), y, options) : add(X, y, options);
        });
      },
      {.cache = true});
}

/// `Read` is how the file is told to take the target, which decides the rows that lack one.
template <class Read>
Stream open_csv(const Roles& roles, Prepared& prepared, const rl::ChunkOptions& reading) {
  const Flags& flags = roles.flags;
  const rl::CsvChunks<Read> file(path_of(flags.file),
                                 {.target = flags.target,
                                  .weights = flags.weights,
                                  .offset = flags.offset,
                                  .exposure = flags.exposure,
                                  .encoder = roles.encoder,
                                  .drop_incomplete = flags.allows_gaps(),
                                  .warn = prepared.problem.options.warn},
                                 flags.csv, reading);
  for (const rl::Message& message : file.head().detailed_notes()) prepared.notes.push_back(message);
  describe_csv(flags, file.columns(), false, prepared);

  const auto with = [&](auto target_of) {
    return [file, target_of, roles, &prepared](const auto& use) {
      const Flags& own = roles.flags;
      prepared.imputed = 0;
      prepared.dropped = file.for_each([&](const Eigen::MatrixXd& X, const rl::Table& rows) {
        prepared.imputed += count_imputed(rows, roles.readings);
        use(X, target_of(rows, own.target),
            {.weights = own.weights.empty() ? Eigen::VectorXd() : rows.numbers(own.weights),
             .offset = rows.offsets(own.offset, own.exposure)});
      });
    };
  };
  if (roles.readings[0].is_text) return stream_of<std::string>(prepared, with(std::mem_fn(&rl::Table::labels)));
  return stream_of<double>(prepared, with(std::mem_fn(&rl::Table::numbers)));
}

Stream open_stream(const Flags& flags, Prepared& prepared, const rl::ChunkOptions& reading) {
  if (flags.file == "-") throw rl::InvalidArgument("--stream needs a file that it can read again, and not stdin");
  std::string top(2000, '\0');
  if (std::filesystem::is_regular_file(path_of(flags.file)))
    std::ifstream(path_of(flags.file), std::ios::binary).read(top.data(), std::ssize(top));
  if (std::filesystem::is_regular_file(path_of(flags.file)) && is_libsvm(flags, top)) {
    const rl::LibsvmChunks file(path_of(flags.file), {}, reading);
    describe_libsvm(file.features(), file.first_index(), prepared);
    return stream_of<double>(prepared, [file](const auto& use) {
      file.for_each([&](const rl::LibsvmData& data) { use(data.X, data.y, {}); });
    });
  }
  const Roles roles = match_columns(flags, rl::read_csv_head(path_of(flags.file), flags.csv));
  return classifiers().contains(flags.model) ? open_csv<std::string>(roles, prepared, reading)
                                             : open_csv<double>(roles, prepared, reading);
}

template <class Estimator>
Fitted fit_chunks(const Flags& flags, Prepared& prepared) {
  auto estimator = configured<Estimator>(flags);
  status_line().begin("fitting");
  PassMeter meter;
  const Stream stream = open_stream(flags, prepared, {.on_read = [&](double share) { meter.show(share); }});
  const auto fit_to = [&](const auto& chunks) {
    if (flags.standardize) prepared.scaling = rl::Standardizer{}.fit(chunks);
    return describe(estimator, estimator.fit(chunks, prepared.problem.options));
  };
  Fitted fitted;
  if constexpr (requires { estimator.class_weights; } && !requires { estimator.penalty; }) {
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
      {"poisson", fit_chunks<rl::LinearEstimator<rl::PoissonLoss>>},
      {"gamma", fit_chunks<rl::LinearEstimator<rl::GammaLoss>>},
      {"tweedie", fit_chunks<rl::LinearEstimator<rl::TweedieLoss>>},
      {"negative-binomial", fit_chunks<rl::LinearEstimator<rl::NegativeBinomialLoss>>},
      {"logistic", fit_chunks<rl::LogisticRegression<>>},
      {"softmax", fit_chunks<rl::SoftmaxRegression<>>}};
  if (!fitters.contains(flags.model)) refuse(flags, "--stream");
  if (flags.lambda == "cv") throw rl::InvalidArgument("--stream needs a number for --lambda");
  if (flags.asks_for_errors()) throw rl::InvalidArgument("--stream gives no standard errors, and absorbs no effects");
  if (flags.optimizer != "auto") throw rl::InvalidArgument("--stream needs the optimizer auto");
  return fitters.at(flags.model)(flags, prepared);
}

}  // namespace cli
