// Learns to filter spam in one pass, with no vocabulary: each message is judged before its label is revealed. Each line
// of the file is "ham" or "spam", a tab, and a message.
//   online_spam FILE

#include <chrono>
#include <iostream>
#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/features/feature_hasher.hpp>
#include <ridgeline/io/csv.hpp>
#include <ridgeline/online/online_learner.hpp>

namespace rl = ridgeline;

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  const rl::Table table = rl::read_csv(argv[1], {.delimiter = '\t', .header = false, .quotes = false});
  const rl::Names labels = table.labels("1");
  const rl::Names texts = table.text("2");

  const auto start = std::chrono::steady_clock::now();
  const rl::FeatureHasher hasher{.features = 1 << 18};
  rl::OnlineLearner filter(rl::LogisticRegression{}, rl::Names{"ham", "spam"});
  int mistakes = 0;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Eigen::SparseVector<double> x = hasher.transform_one(texts[i]);
    if (filter.predict_one(x) != labels[i]) ++mistakes;
    filter.update_one(x, labels[i]);
  }
  const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
  std::cout << mistakes << " mistakes in " << texts.size() << " messages, log loss " << filter.average_loss() << ", "
            << taken.count() << " ms\n";
}
