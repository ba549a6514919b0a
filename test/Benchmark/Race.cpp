// usage: race ROUNDS BATCH-SECONDS [KERNEL M N K]...
//
// For each case, checks every contestant against the plain loops, then prints
// one line with each one's name and best seconds a call.

#include "Peers.h"

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

namespace {
struct Problem {
  explicit Problem(Sizes sizes);

  /// The whole of `c` after one call.
  std::vector<float> solve(Kernel kernel) const;
  /// The seconds that `count` calls take.
  double time(Kernel kernel, int64_t count) const;

  Sizes sizes;
  /// Enough for any kernel's operand, and for a vector past its end.
  int64_t length;
  hwy::AlignedFreeUniquePtr<float[]> a, b, c;
};

struct Contestant {
  std::string name;
  Kernel kernel;
  int64_t batch = 1;
  double best = INFINITY;
};
} // namespace

Problem::Problem(Sizes sizes)
    : sizes(sizes),
      length(
          std::max({sizes.m * sizes.n, sizes.m * sizes.k, sizes.k * sizes.n}) +
          64),
      a(hwy::AllocateAligned<float>(length)),
      b(hwy::AllocateAligned<float>(length)),
      c(hwy::AllocateAligned<float>(length)) {
  std::minstd_rand random(length);
  std::uniform_real_distribution<float> values(0.1F, 1);
  for (float *input : {a.get(), b.get()})
    std::generate_n(input, length, [&] { return values(random); });
}

std::vector<float> Problem::solve(Kernel kernel) const {
  std::fill_n(c.get(), length, -1);
  kernel(sizes, a.get(), b.get(), c.get());
  return {c.get(), c.get() + length};
}

double Problem::time(Kernel kernel, int64_t count) const {
  auto start = std::chrono::steady_clock::now();
  for (int64_t i = 0; i < count; ++i)
    kernel(sizes, a.get(), b.get(), c.get());
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start)
      .count();
}

static std::vector<Contestant> getContestants(const std::string &kernel) {
  std::vector<Contestant> contestants;
  for (const auto &[name, kernels] : {std::pair("Mask", getMaskKernels()),
                                      std::pair("clang", getPlainKernels()),
                                      std::pair("Highway", getHighwayKernels()),
                                      std::pair("OpenBLAS", getBlasKernels())})
    if (kernels.count(kernel) != 0)
      contestants.push_back({name, kernels.at(kernel)});
  return contestants;
}

static bool isClose(float actual, float expected) {
  return std::abs(actual - expected) <= 1e-4F * std::abs(expected);
}

static bool race(const std::string &kernel, Sizes sizes, int rounds,
                 double batchSeconds) {
  Problem problem(sizes);
  std::vector<float> expected = problem.solve(getPlainKernels().at(kernel));
  std::vector<Contestant> contestants = getContestants(kernel);
  for (Contestant &entry : contestants) {
    std::vector<float> actual = problem.solve(entry.kernel);
    if (!std::equal(actual.begin(), actual.end(), expected.begin(), isClose)) {
      std::cerr << entry.name << " gets " << kernel << " wrong at m=" << sizes.m
                << " n=" << sizes.n << " k=" << sizes.k << "\n";
      return false;
    }
    // Twice, so that one interruption does not end the search early.
    while (std::min(problem.time(entry.kernel, entry.batch),
                    problem.time(entry.kernel, entry.batch)) < batchSeconds)
      entry.batch *= 2;
  }
  // They take turns, so that a slow spell of the machine hits all alike.
  for (int round = 0; round < rounds; ++round)
    for (Contestant &entry : contestants)
      entry.best = std::min(
          entry.best, problem.time(entry.kernel, entry.batch) / entry.batch);
  for (const Contestant &entry : contestants)
    std::cout << entry.name << "=" << entry.best << " ";
  std::cout << "\n" << std::flush;
  return true;
}

int main(int argc, char **argv) {
  std::vector<std::string> words(argv + 1, argv + argc);
  int rounds = std::stoi(words.at(0));
  double batchSeconds = std::stod(words.at(1));
  for (size_t i = 2; i + 3 < words.size(); i += 4) {
    Sizes sizes{std::stol(words[i + 1]), std::stol(words[i + 2]),
                std::stol(words[i + 3])};
    if (!race(words[i], sizes, rounds, batchSeconds))
      return 1;
  }
  return 0;
}
