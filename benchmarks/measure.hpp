#pragma once

#include <benchmark/benchmark.h>
#include <malloc.h>

#include <chrono>
#include <fstream>
#include <string>

/// A line of /proc/self/status, in megabytes.
inline double process_megabytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(key)) return std::stod(line.substr(key.size())) / 1024;
  }
  return 0;
}

inline double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Times `fit` alone. Reports the memory that it adds at its peak, and `objective(result)`, which is
/// computed here and not by the solver.
template <class Fit, class Objective>
void measure(benchmark::State& state, const Fit& fit, const Objective& objective) {
  for ([[maybe_unused]] const auto iteration : state) {
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";  // resets the peak
    const double before = process_megabytes("VmRSS:");
    const auto start = std::chrono::steady_clock::now();
    const auto result = fit();
    double seconds = seconds_since(start);
    state.counters["megabytes"] = process_megabytes("VmHWM:") - before;
    if (seconds < 1e-3) {  // too short to time once
      constexpr int calls = 1000;
      const auto again = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) benchmark::DoNotOptimize(fit());
      seconds = seconds_since(again) / calls;
    }
    state.SetIterationTime(seconds);
    state.counters["objective"] = objective(result);
    if constexpr (requires { result.report(); }) {
      state.counters["steps"] = result.report().iterations;
      state.SetLabel(result.report().solver + ", " + std::string(to_string(result.report().status)));
    }
  }
}

#define WORKLOAD(name) BENCHMARK(name)->UseManualTime()->Iterations(1)->Repetitions(3)->Unit(benchmark::kSecond)
