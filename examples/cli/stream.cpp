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
      const auto use_rows = [&](const auto& X, const rl::Table& rows) {
        prepared.imputed += count_imputed(rows, roles.readings);
        use(X, target_of(rows, own.target),
            {.weights = own.weights.empty() ? Eigen::VectorXd() : rows.numbers(own.weights),
             .offset = rows.offsets(own.offset, own.exposure)});
      };
      const rl::ColumnMap& map = prepared.columns.value();
      prepared.dropped =
          map.is_mostly_zeros()
              ? file.for_each([&](const rl::Table& rows) { use_rows(map.transform_sparse(rows), rows); })
              : file.for_each([&](const Eigen::MatrixXd& X, const rl::Table& rows) { use_rows(X, rows); });
    };
  };
  if (roles.readings[0].is_text) return stream_of<std::string>(prepared, with(std::mem_fn(&rl::Table::labels)));
  return stream_of<double>(prepared, with(std::mem_fn(&rl::Table::numbers)));
}

Stream open_libsvm(const Flags& flags, Prepared& prepared, const rl::ChunkOptions& reading) {
  const rl::LibsvmChunks file(path_of(flags.file), {.encoding = flags.csv.encoding}, reading);
  constexpr Index longest_entry = 64;  // in bytes; a longer file surely has more entries than features
  if (is_mostly_unused(file.features(),
                       static_cast<Index>(std::filesystem::file_size(path_of(flags.file))) / longest_entry)) {
    std::set<Index> used;
    Index entries = 0;
    file.for_each([&](const rl::LibsvmData& data) {
      used.insert(data.X.innerIndexPtr(), data.X.innerIndexPtr() + data.X.nonZeros());
      entries += data.X.nonZeros();
    });
    if (is_mostly_unused(file.features(), entries))
      prepared.selection.emplace(file.features(), Indices(used.begin(), used.end()));
  }
  describe_libsvm(file.features(), file.first_index(), prepared);
  return stream_of<double>(prepared, [file, &prepared](const auto& use) {
    file.for_each([&](const rl::LibsvmData& data) {
      use(prepared.selection ? prepared.selection->transform(data.X) : data.X, data.y, {});
    });
  });
}

Stream open_stream(const Flags& flags, Prepared& prepared, const rl::ChunkOptions& reading) {
  if (flags.file == "-") throw rl::InvalidArgument("--stream needs a file that it can read again, and not stdin");
  std::string top(2000, '\0');
  if (std::filesystem::is_regular_file(path_of(flags.file)))
    std::ifstream(path_of(flags.file), std::ios::binary).read(top.data(), std::ssize(top));
  if (std::filesystem::is_regular_file(path_of(flags.file)) && is_libsvm(flags, top))
    return open_libsvm(flags, prepared, reading);
  const Roles roles =
      match_columns(flags, rl::read_csv_head(path_of(flags.file), flags.csv).read_as(flags.cell_format()));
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
