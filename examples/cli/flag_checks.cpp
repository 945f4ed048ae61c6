// The flags of `fit` that do not go together.

#include "gnuplot.hpp"
#include "outputs.hpp"

namespace cli {
namespace {

void check_validation(const Flags& flags) {
  if (flags.holdout && !(*flags.holdout > 0 && *flags.holdout < 1))
    throw rl::InvalidArgument("--holdout is a share of the rows, between 0 and 1");
  if (flags.stream && (flags.holdout || flags.folds || !flags.group.empty() || !flags.time.empty()))
    throw rl::InvalidArgument("--stream fits all rows once, so it takes no --holdout, --folds, --group or --time");
  Flags without = flags;
  without.holdout.reset();
  if (flags.folds && !without.validates()) throw rl::InvalidArgument("--folds needs --lambda cv");
  if (!flags.group.empty() && !flags.validates()) throw rl::InvalidArgument("--group needs --holdout or --lambda cv");
  if (!flags.time.empty() && !flags.validates() && !flags.is_newey_west())
    throw rl::InvalidArgument("--time needs --errors newey-west, --holdout or --lambda cv");
  if (!flags.group.empty() && !flags.time.empty() && !flags.is_newey_west())
    throw rl::InvalidArgument("rows are left out by --group or by --time, so give only one");
  if (!flags.positive.empty() && !flags.holdout) throw rl::InvalidArgument("--positive needs --holdout");
}

}  // namespace

void check_flags(const Flags& flags) {
  if (!flags.is_stochastic() && (flags.epochs || flags.learning_rate))
    throw rl::InvalidArgument("--epochs and --learning-rate need a stochastic --optimizer");
  if (!flags.is_stochastic() && flags.optimizer != "auto" && contains({"svm", "absolute", "quantile"}, flags.model))
    throw rl::InvalidArgument("this model's loss has a kink, so it needs auto or a stochastic --optimizer");
  if (!flags.exposure.empty() && !flags.has_log_link()) refuse(flags, "--exposure");
  if (flags.model == "cox" && flags.event.empty())
    throw rl::InvalidArgument("--model cox needs --event, the column that says whether the event came");
  if (flags.model != "cox" && !(flags.event + flags.entry + flags.strata).empty())
    refuse(flags, !flags.event.empty() ? "--event" : !flags.entry.empty() ? "--entry" : "--strata");
  if (flags.model != "ordinal" && !flags.order.empty()) refuse(flags, "--order");
  if (flags.errors == "clustered" && flags.cluster.empty())
    throw rl::InvalidArgument("--errors clustered needs --cluster");
  if (!flags.cluster.empty() && !flags.errors.empty() && flags.errors != "clustered")
    throw rl::InvalidArgument("--cluster gives clustered errors, so leave out --errors " + flags.errors);
  if (flags.lags && !flags.is_newey_west()) throw rl::InvalidArgument("--lags needs --errors newey-west");
  if (!flags.text.empty() && (flags.stream || flags.is_additive() || flags.asks_for_errors()))
    throw rl::InvalidArgument("--text does not go with --stream, standard errors, curves or random effects");
  if (flags.lags && !flags.cluster.empty())
    throw rl::InvalidArgument("--cluster gives clustered errors, so leave out --lags");
  if (flags.endogenous.empty() != flags.instruments.empty())
    throw rl::InvalidArgument("--endogenous and --instruments need each other");
  if (flags.has_instruments() && flags.model != "least-squares") refuse(flags, "--endogenous");
  if (flags.basis && !flags.is_additive()) throw rl::InvalidArgument("--basis needs --smooth");
  if (flags.marginal_effects && !flags.interactions.empty())
    throw rl::InvalidArgument("--marginal-effects moves one feature at a time, so it does not go with --interaction");
  if (!flags.weighting.empty() && flags.weights.empty()) throw rl::InvalidArgument("--weighting needs --weights");
  if (flags.is_additive()) check_additive(flags);
  check_validation(flags);
  check_outputs(flags);
  if (!flags.plot.empty()) check_gnuplot();
}

}  // namespace cli
