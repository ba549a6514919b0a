// What each strategy costs at the edge of one loop: time, and code.
//
// A loop over tiles of 4 vectors can end in 4 ways. `peel` may give each its
// own version of the body, with no idle vector; or two versions, for up to 2
// and up to 4 vectors; or one, in which every vector is masked. `mask` has no
// copy at all, and pays for masks in every trip. Fewer copies are slower, and
// smaller.

#ifndef MASK_LIB_EDGE_COST_H
#define MASK_LIB_EDGE_COST_H

#include "RaggedLoop.h"

namespace mlir::mask {

/// One way to treat an edge.
struct Treatment {
  Strategy strategy;
  /// How many versions the remainder has.
  int64_t numVersions = 1;
};

class EdgeCosts {
public:
  EdgeCosts(const RaggedLoop &ragged, const OverlapPlan &plan,
            const ExtentAnalysis &extents, const Target &target);

  /// Roughly the instructions that `treatment` adds to one run of the loop.
  double getTime(Treatment treatment) const;
  /// The instructions of that run, if it had no edge.
  double getWholeTime() const { return trips * work; }
  /// How many copies of the loop's body it adds.
  double getCopies(Treatment treatment) const;
  /// How often the loop runs in one call, by the loops and branches around it.
  double getFrequency() const { return frequency; }

private:
  void addAccess(AccessOpInterface access, int64_t dim,
                 const ExtentAnalysis &extents, const Target &target);

  const RaggedLoop &ragged;
  bool reachesBack, fillsRegisters;
  /// The instructions of one trip, with those of the loops in it.
  double work = 0;
  double trips = 0;
  double frequency = 1;
  /// What the ragged accesses of one trip cost beyond plain ones: with every
  /// vector under a mask or a guard, with just the last vector of each row
  /// partial, and with a copy to padded storage.
  double masked = 0, partial = 0, copied = 0;
  /// The vectors in the longest ragged row.
  double numMasks = 0;
};

/// The instructions for one partial vector, where `kind` is its masked access.
double getPartialCost(AccessKind kind, Type element, const Target &target);

/// The most versions that a remainder is worth, for a body of `size`
/// instructions.
int64_t getMostVersions(const RaggedLoop &ragged, double size);

/// Cuts the remainders into at most `count` versions. Returns the largest
/// remainder of each but the last, ascending.
SmallVector<int64_t> splitRemainders(const RaggedLoop &ragged, int64_t count);

} // namespace mlir::mask

#endif // MASK_LIB_EDGE_COST_H
