#pragma once

namespace cli {

/// Fits each model to the bundled data, and prints coefficients, held-out scores and times.
void run_demo();

}  // namespace cli
