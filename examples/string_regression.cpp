// Learns the value of a Roman numeral from its spelling.

#include <cstdio>
#include <ridgeline/regression/kernel_ridge.hpp>

namespace rl = ridgeline;

std::string roman(int number) {
  const std::vector<std::string> tens{"", "X", "XX", "XXX", "XL", "L", "LX", "LXX", "LXXX", "XC"};
  const std::vector<std::string> ones{"", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX"};
  return std::string(number / 100, 'C') + tens[number / 10 % 10] + ones[number % 10];
}

int main() {
  std::vector<std::string> numerals;
  std::vector<double> values;
  for (int number = 1; number < 400; number += 3) {
    numerals.push_back(roman(number));
    values.push_back(number);
  }
  const auto model =
      rl::KernelRidge{.kernel = rl::AllSubstringsKernel{.decay = 0.05}, .lambda = 1e-6}.fit(numerals, values);
  for (const char* unseen : {"XLIV", "CXCVIII", "CCCLXXV"})
    std::printf("%s is about %.0f\n", unseen, model.predict_one(unseen));
}
