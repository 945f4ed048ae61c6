// A spam filter from raw text, which then learns online. Each line of the file is "ham" or "spam", a tab, and a
// message.
//   spam_filter FILE

#include <iostream>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/ridgeline.hpp>

namespace rl = ridgeline;

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const rl::Table table = rl::read_csv(argv[1], {.delimiter = '\t', .header = false, .quotes = false});
  const rl::Names labels = table.labels("1");
  const rl::Names texts = table.text("2");

  const rl::LogisticRegression logistic{.lambda = 1e-5, .class_weights = rl::ClassWeights::balanced()};
  const rl::Pipeline pipeline{rl::BagOfWords{.max_ngram = 2, .weight = rl::TermWeight::tf_idf}, logistic};
  using enum rl::Metric;
  std::cout << rl::cross_validate(pipeline, texts, labels, rl::StratifiedKFold{},
                                  {.metrics = {accuracy, precision, recall, roc_auc}});

  const auto filter = pipeline.fit(texts, labels);
  rl::OnlineLearner learner(logistic, filter.classes(), {.start = filter.model()});
  const auto fresh = filter.transform(rl::Names{"Send me your password, see you later", "See you at home"});
  learner.update(fresh, rl::Names{"spam", "ham"});
  std::cout << "P(spam) went from " << filter.model().predict_proba(fresh)(0, 1) << " to "
            << learner.model().predict_proba(fresh)(0, 1) << '\n';
}
