#include <ridgeline/features/bag_of_words.hpp>
#include <ridgeline/features/one_hot.hpp>

#include "support/test.hpp"

using Texts = std::vector<std::string>;

TEST_CASE("one-hot gives each category of a list a column, and names an unseen one") {
  const Texts colors{"red", "blue", "red", "green"};
  const auto map = rl::OneHot{}.fit(colors);
  CHECK(MatrixXd(map.transform(colors)) == MatrixXd{{0, 0, 1}, {1, 0, 0}, {0, 0, 1}, {0, 1, 0}});
  CHECK(map.names({"color"}) == Texts{"color=blue", "color=green", "color=red"});
  CHECK_REJECTS(map.transform(Texts{"red", "pink"}), "X(1, 0) is the unseen category \"pink\"");
  const auto lenient = rl::OneHot{.drop_first = true, .unseen = rl::Unseen::ignore}.fit(colors);
  CHECK(MatrixXd(lenient.transform(Texts{"pink", "blue", "red"})) == MatrixXd{{0, 0}, {0, 0}, {0, 1}});
}

TEST_CASE("one-hot replaces chosen columns of a matrix and keeps the others") {
  MatrixXd X = MatrixXd::Zero(3, 40);
  X.leftCols(3) = MatrixXd{{0, 0.5, 7}, {2, 0, 0}, {0, 1.5, 7}};
  X(1, 39) = 4;
  MatrixXd want = MatrixXd::Zero(3, 43);
  want.leftCols(5) = MatrixXd{{1, 0, 0.5, 0, 1}, {0, 1, 0, 1, 0}, {1, 0, 1.5, 0, 1}};
  want.rightCols(2) = MatrixXd{{1, 0}, {0, 1}, {1, 0}};
  const rl::OneHot encoder{.columns = {2, 0, 39}};
  const test::Csc sparse = X.sparseView();
  CHECK(encoder.fit(X).transform(X) == want);
  CHECK(MatrixXd(encoder.fit(sparse).transform(sparse)) == want);
  CHECK(encoder.fit(X).names()[4] == "x2=7");
  CHECK_REJECTS(rl::OneHot{.columns = {40}}.fit(X), "columns holds 40");
}

TEST_CASE("a bag of words counts words and runs of them") {
  const Texts texts{"The cat, the hat.", "a cat", ""};
  const auto map = rl::BagOfWords{.max_ngram = 2}.fit(texts);
  CHECK(map.names() == Texts{"a", "a cat", "cat", "cat the", "hat", "the", "the cat", "the hat"});
  CHECK(MatrixXd(map.transform(Texts{"the cat THE dog", "?"})) ==
        MatrixXd{{0, 0, 1, 1, 0, 2, 1, 0}, {0, 0, 0, 0, 0, 0, 0, 0}});
  CHECK(rl::BagOfWords{.lowercase = false, .min_length = 2}.fit(texts).names() == Texts{"The", "cat", "hat", "the"});
  CHECK(rl::BagOfWords{.min_texts = 2}.fit(texts).names() == Texts{"cat"});
  CHECK(rl::BagOfWords{.weight = rl::TermWeight::presence}.fit(texts).transform(texts).sum() == 5);
  CHECK_REJECTS(rl::BagOfWords{}.fit(Texts{"..."}), "no term");
}

TEST_CASE("tf-idf equals its formula, and a weight repeats a text") {
  const rl::BagOfWords settings{.weight = rl::TermWeight::tf_idf};
  const auto map = settings.fit(Texts{"a a b", "b", "c"}, {.weights = VectorXd{{1, 2, 0}}});
  const VectorXd want = VectorXd{{2 * (1 + std::log(2)), 1}}.normalized();
  const Texts many(5000, "a a b");
  CHECK(test::error(map.transform(many), want.transpose().replicate(5000, 1)) < 1e-15);
  CHECK(map.idf() == settings.fit(Texts{"a a b", "b", "b"}).idf());
}

TEST_CASE("words are found and lowered in UTF-8, and other bytes are refused") {
  const auto words = [](const std::string& text) { return rl::BagOfWords{}.fit(Texts{text}).names(); };
  CHECK(words("ÉTÉ—été «Łódź»") == Texts{"été", "łódź"});
  CHECK(words("ПРИВЕТ, привет! ΟΔΌΣ οδός") == Texts{"οδόσ", "привет"});
  CHECK(words("ok😀東京。") == Texts{"ok", "京", "東"});
  for (const char* bad : {"caf\xE9", "caf\xC0\xAF", "caf\xED\xA0\x80", "caf\xF4\x90\x80\x80"}) {
    CHECK_REJECTS(words(bad), "text 0 is not UTF-8 at byte 3");
  }
}

TEST_CASE("invisible characters do not cut a word, or make one") {
  const auto terms = [](const std::string& text) { return rl::BagOfWords{}.fit(std::vector{text}).names(); };
  const std::string sri = "\u0DC1\u0DCA\u200D\u0DBB\u0DD3";  // with a zero-width joiner
  CHECK(terms(sri) == rl::Names{sri});
  CHECK(terms("co\u00ADoperate cooperate\u200E") == rl::Names{"cooperate"});
  CHECK(terms("a \U0001F468\u200D\U0001F469 \u200C") == rl::Names{"a"});
  CHECK(terms("a\u200Bb") == rl::Names{"a", "b"});  // a zero-width space
}
