// Every number that steers a choice of the compiler, with the reason for it.
// None of them changes what a program means. Facts of a format or of an
// instruction set, such as the size of a warp, stay beside their use.

#ifndef MASK_LIB_TARGET_THRESHOLDS_H
#define MASK_LIB_TARGET_THRESHOLDS_H

#include <array>
#include <cstddef>
#include <cstdint>

namespace mlir::mask {

// Analyses.

/// How many ops one query about memory looks at. Past that it assumes the
/// worst, which keeps a pass linear.
constexpr int kMostOpsPerQuery = 2048;

// Graph.

/// The scalar ops and the operands of one fused op. With more, it would run out
/// of registers, and each further fusion, which copies the body, takes longer.
constexpr int64_t kMaxFusedOps = 128;
constexpr unsigned kMaxFusedOperands = 16;
/// So many cheap ops, repeated for so many uses, cost less than storing their
/// result and loading it again.
constexpr int64_t kMaxRepeatedOps = 4;
constexpr unsigned kMaxRepeats = 4;
/// An argmax along shorter rows runs across them. Its three sweeps along a row
/// would each end in a reduction of the lanes.
constexpr int64_t kShortestSplitArgRow = 64;
/// How many loops of one op are split by a divisor. Each split doubles the
/// code.
constexpr int kMaxSplits = 3;
/// The shortest period of a `mod` that is split off. A shorter one leaves so
/// many lanes idle that a gather wins.
constexpr int64_t kShortestPattern = 8;
/// The search for padding values tries each combination of candidates, and so
/// is exponential in the number of inputs.
constexpr size_t kMaxSearchedInputs = 3;
/// The elements of a splat that stays data. Up to a page of it costs no file
/// size to speak of, and saves a fill at each call.
constexpr int64_t kLargestSplat = 1024;
/// The elements times the ops of one fold of constants: about half a second.
constexpr int64_t kMostFoldedSteps = int64_t(1) << 22;
/// The channels of a convolution from which they go last: two vectors of `f32`
/// on AVX2, and one on AVX-512.
constexpr int64_t kFewestChannels = 16;
/// Groups of up to this many channels take the lanes in the channels' place.
constexpr int64_t kLargestSmallGroup = 4;
/// The products for each result from which a convolution by itself pays for
/// transposing that result back.
constexpr uint64_t kShallowestLoneWindow = 128;

// Memory.

/// In bytes: a cache line, and the widest vector.
constexpr int64_t kStorageAlignment = 64;
/// The bytes of one temporary on the stack. A larger one takes longer to fill
/// than to allocate.
constexpr uint64_t kMaxStackBufferBytes = 16 << 10;
/// The longest chain of insertions that One-Shot Bufferize analyzes one by one,
/// which lets their sources be computed in place. Its time is cubic in this.
constexpr size_t kLongestInsertChain = 16;
/// For the same reason, the ops that work in one temporary, one after the
/// other.
constexpr size_t kMostReuses = 32;
/// The storage of a recursive function: no more than its registers may spill.
constexpr uint64_t kRecursiveStackBytes = 1024;
/// What a dynamic size is taken for, when temporaries of about one size are
/// brought together in a workspace.
constexpr double kUsualSize = 64;
/// A size that changes in a loop is replaced by its bound, up to this one.
constexpr int64_t kLargestAssumedSize = 1024;
/// The slots of a workspace among which a temporary looks for a free one, and
/// the ops through which its size is followed. Both keep the plan linear.
constexpr size_t kMostSearchedSlots = 64;
constexpr int kDeepestSize = 64;
/// A workspace of this size is kept for the next call: half of the largest
/// block whose pages glibc keeps, since results share that room.
constexpr int64_t kLeastKeptBytes = 16 << 20;

// Schedules on a CPU.

/// The elements of a register tile. It is unrolled, so its size bounds the code
/// and the compile time.
constexpr int64_t kMaxRegisterTileElements = 1 << 14;
/// The vectors in one unrolled step: twice the largest register file. More only
/// spill, and upstream's canonicalizer is cubic in the values that a loop
/// carries.
constexpr int64_t kMostVectors = 64;
/// Independent accumulators that keep two arithmetic units with a latency of
/// four cycles busy.
constexpr int64_t kChains = 8;
/// A step is unrolled up to about this many instructions. The two or three of
/// the loop itself then no longer count.
constexpr int64_t kOpsPerStep = 80;
/// Past this many rows in a tile, their addresses do not fit the scalar
/// registers.
constexpr int64_t kMostRows = 16;
/// From this many vectors on, rows go one at a time. An access across two cache
/// lines then costs more than the extra tile that aligns the row.
constexpr int64_t kLongRow = 24;
/// The same for fused rows, in bits: a dozen cache lines. They are also
/// written, and unaligned stores to several rows by turns are slow.
constexpr int64_t kLongFusedRowBits = int64_t(12) * 512;
/// Up to this many columns that fill their rows are moved as one run of memory.
/// With more, the shuffles cost as much as a square's transposition.
constexpr int64_t kMostInterleaved = 8;
/// The fewest rows that are walked as one. With fewer, repeating the operand
/// that they share costs more than it saves.
constexpr int64_t kFewestFlatRows = 32;
/// The ops in one fusion group. This keeps the search linear, and the code of
/// the group's loop within the instruction cache.
constexpr size_t kLargestGroup = 16;
/// The sweeps of a fusion group up to which short rows get code of their own.
/// That is a softmax. With more, the code takes a second to compile.
constexpr int64_t kMostShortSweeps = 3;
/// The instructions that a math function or a division counts as.
constexpr int64_t kOpsPerMathOp = 12;
/// The instructions for each vector of an epilogue. A bias, a scale, a residual
/// and a clamp fit. An activation with a math function would be unrolled into
/// each version of the tile, and gain little, as it is not bound by memory.
constexpr int64_t kLargestEpilogue = 10;
/// The schedules of one op, each of which is a whole copy of its code.
constexpr size_t kMostSchedules = 4;
/// A group with up to so many iterations is a few vectors of code, no more than
/// the call of a kernel would be.
constexpr uint64_t kMostInlineIterations = 256;
/// How many ops further a fill looks for the op that takes it over.
constexpr int kFillReach = 64;
/// The depth of a contraction's panel: long enough to hide the update of the
/// output, and short enough to stay in the level-2 cache beside the rows that
/// stream past it.
constexpr int64_t kPanelDepth = 512;
/// The widest registers that scalable code fills: the most that SVE allows. It
/// sets the capacity of a tile.
constexpr int64_t kMaxScalableBits = 2048;
/// The rows of a scalable tile. It has no versions for short rows, so it takes
/// more rows in place of more vectors, whose lanes would be idle there.
constexpr int64_t kScalableRows = 4;
/// The products that each element must be in, for its copy into the words of a
/// dot-product instruction to pay.
constexpr int64_t kLeastDotReuse = 8;
/// The columns of a contraction from which its narrow left operand is converted
/// ahead: more than one tile of them on any target.
constexpr int64_t kFewestColumnsToWiden = 65;
/// The clamps of one op that its interior goes without, and the ops through
/// which their indices are followed.
constexpr size_t kMostClamps = 64;
constexpr size_t kMostClampedOps = 1024;
/// The rows of a contraction from which a panel pays. A plain copy only spares
/// the cache. One that converts or transposes saves that work in each tile.
constexpr int64_t kFewestRowsToCopy = 24;
constexpr int64_t kFewestRowsToConvert = 8;
/// With fewer rows, a large operand is swept in blocks of so many of its rows,
/// which the prefetcher can follow, by so many columns, whose results stay in
/// the level-1 cache. Rows that are shorter than the last number lie close
/// enough together as they are.
constexpr int64_t kSweptRows = 16;
constexpr int64_t kSweptColumns = 1024;
constexpr int64_t kFewestSweptColumns = 128;
/// In multiply-adds: loading a vector of a panel, which comes from the level-2
/// cache, and an element of a row. They only decide between tiles that are
/// otherwise as good.
constexpr double kPanelLoadCost = 0.5;
constexpr double kRowLoadCost = 0.125;
/// A tile for constant panels is fitted to up to so many rows. With more, or an
/// unknown number, it is fitted to all from `kUsualRows` to twice that.
constexpr int64_t kMostCountedRows = 256;
constexpr int64_t kUsualRows = 12;
/// The rows that go through a contraction and their reductions together: enough
/// for a panel to pay, and a multiple of each tile's height.
constexpr int64_t kRowsInBlock = 96;
/// The weights of a second contraction are tested for zeros in pieces of this
/// depth. Each piece updates the output once more.
constexpr int64_t kSkippedDepth = 128;
/// The rows of a matrix product that pass all panels before the next ones do,
/// and so stay in the cache: a multiple of each tile's height. Each block packs
/// the panels again.
constexpr int64_t kCachedRows = 480;
/// How many ops further such a contraction looks for the others.
constexpr int kChainReach = 256;

// Tiles.

/// The ops in one chain of large tiles. This bounds the body of its loops, and
/// the recursion that emits them.
constexpr unsigned kLongestChain = 64;
/// The bytes of a copy that gets stack space although it is hardly ever made.
constexpr int64_t kMostIdleBytes = 32768;
/// The vectors in one piece of a large tile: enough to hide latency, and few
/// enough that a chain of ops stays in registers.
constexpr int64_t kVectorsInPiece = 4;
/// The accumulators that are hoisted out of one loop. More would be spilled.
constexpr size_t kMostCandidates = 32;
/// The ops through which an index or a mask is followed to its `iota`.
constexpr int kDeepestIndex = 32;
/// The ops that one such question may look at in all.
constexpr int kMostLinearOps = 256;
/// The ops of a nest that is merged into linalg ops. This bounds the recursion.
constexpr int64_t kMostMergedOps = 512;
/// The products in one trip of a loop that is merged by itself. With more, the
/// loads and stores of the accumulator no longer count.
constexpr int64_t kMostMergedProducts = 32768;
/// The ops that one call in a region may grow to. A tree of calls doubles at
/// each level.
constexpr int64_t kMostInlinedOps = 4096;
/// The ops that are copied for a second version, the versions around any one
/// op, and those of a function. Together they bound the growth of the code.
constexpr int64_t kMostVersionedOps = 1024;
constexpr int kDeepestVersion = 2;
constexpr int kMostVersionsInFunction = 32;

// Edges.

/// The trips assumed of a loop whose length is not known.
constexpr double kUsualTrips = 8;
/// The instructions that the versions of one remainder may add. A version for
/// each count of vectors saves more than one for each count of rows.
constexpr int64_t kLaneBudget = 8000;
constexpr int64_t kRowBudget = 400;
/// What one more instruction of code costs, in instructions executed a call:
/// room in the instruction cache, and time to compile. At three times this
/// price, small kernels on AVX2 are 5% slower, for 4% less code.
constexpr double kCodePrice = 0.05;
/// The padded copy of a load that is repeated: half of a level-1 cache.
constexpr int64_t kMostPaddedBytes = 16 << 10;
/// A load from that copy, with its branch. It takes about as long as a partial
/// vector of four lanes does in halves.
constexpr double kPaddedUseCost = 6;
/// The share of a loop's time that a copy of it must save, however often it
/// runs. Less than that is lost in the noise of a measurement.
constexpr double kLeastGain = 0.02;
/// The instructions that all remainders of one nest may add, beyond one copy of
/// it. That is about the size of a level-1 instruction cache.
constexpr double kNestBudget = 6000;
/// A nest that seldom runs gets just enough for the versions that gain the
/// most.
constexpr double kRareNestBudget = kNestBudget / 32;
/// How often the price is doubled to meet that budget. By then only strategies
/// that were asked for still add code.
constexpr int kMostPriceRises = 32;
/// Three branches choose among so many versions.
constexpr int64_t kMostVersions = 8;

// n-D vectors.

/// The largest vector: a 256x256 block, more than any accelerator holds. A back
/// end unrolls it, so a larger one would only move the problem there.
constexpr int64_t kMostVectorElements = int64_t(1) << 16;
/// The tile of an op that was given none: one that matrix units and vector
/// registers both divide, and that is quick to unroll.
constexpr int64_t kDefaultTileRows = 8;
constexpr int64_t kDefaultTileColumns = 16;

// The CPU's back end.

/// The ops through which a float is followed, to show that rounding it would
/// change nothing.
constexpr int kDeepestExactValue = 6;
/// The largest tile that is unrolled at all: far more than any register file
/// holds, yet quick to compile.
constexpr int64_t kMostUnrolledElements = int64_t(1) << 16;
/// The vectors that one loop in a map carries together, to hide their latency.
constexpr int64_t kVectorsInLoop = 4;
/// Up to this stride, reading the gaps too beats picking the elements.
constexpr int64_t kLongestDenseStride = 4;
/// Outside a loop, so many maxima for each result pay for the test of whether
/// they must be done again exactly.
constexpr size_t kLeastMaximaPerResult = 12;
/// The rows whose start addresses are kept in registers. One index register
/// reaches two rows, and x86-64 has room for about ten starts.
constexpr size_t kFewestPinnedRows = 3;
constexpr size_t kMostPinnedRows = 10;
/// The longest loop that is taken for the window of a convolution.
constexpr uint64_t kLongestWindow = 15;
/// The terms of an address that are looked at, which bounds the search.
constexpr size_t kMostAddressTerms = 32;

// Threads.

/// The ops in a loop from which it is shared. They take about 30 microseconds.
/// A fork and a join take 2 to 4 while the threads are awake, and over 100 once
/// they sleep.
constexpr double kLeastSharedOps = 1 << 18;
/// In an estimate of work: the trips of a loop whose bounds are not known ahead
/// of time, and the ops of a callee.
constexpr double kUnknownTrips = 16;
constexpr double kOpsPerCall = 64;
/// The nested loops whose trips are shared as one: a batch, heads or channels,
/// and rows. Each trip then takes a division for each.
constexpr size_t kMostSharedLoops = 3;

// GPUs. The sizes of each chip are in Chips.h.

/// The blocks of a grid: many times those that a chip runs at once.
constexpr int64_t kMostBlocks = 65536;
/// The threads of a block whose iterations are scalar code, one to a thread.
constexpr int64_t kScalarThreads = 128;
/// A block has more threads than usual only to keep the elements of a tile that
/// each thread holds within the usual number. Beside a contraction it is
/// larger: each element of a factor that a thread reads serves a row of them.
constexpr int64_t kUsualThreads = 256;
constexpr int64_t kUsualSlots = 16;
constexpr int64_t kUsualSums = 64;
constexpr int64_t kUsualTensorCoreSums = 128;
/// A thread has no more registers than this, and the code for each is unrolled.
constexpr int64_t kMostSlots = 256;
/// The elements of a block's tile: 64 bytes of `f32` for each of 128 threads.
constexpr int64_t kBlockElements = 2048;
/// The lanes of that tile for short rows, and for any others.
constexpr int64_t kShortRowLanes = 128;
constexpr int64_t kLongRowLanes = 512;
/// The elements of a tile whose rows are reduced. Its loads must keep the
/// memory busy while other blocks compute.
constexpr int64_t kRowBlockElements = 4096;
/// The lengths up to which fused rows stay in registers, each a version of the
/// code. An idle lane costs as much arithmetic as any other. The last is for a
/// second kernel with more threads, which also loops over longer rows.
constexpr std::array<int64_t, 6> kHeldRowLengths{64,   256,  1024,
                                                 2048, 4096, 8192};
/// One block takes a whole row of fused ops. So fewer and longer rows than
/// these are not fused, and each reduction is split over the grid.
constexpr int64_t kFewestFusedRows = 16;
constexpr int64_t kLongestOfFewRows = 65536;
/// The rows and columns of a contraction's tile. The large one, which has twice
/// as many columns on tensor cores, needs enough tiles for most of a chip.
constexpr int64_t kContractionSide = 64;
constexpr int64_t kLargeContractionSide = 128;
constexpr int64_t kFewestLargeTiles = 64;
/// The depth of that tile without tensor cores.
constexpr int64_t kPlainContractionDepth = 16;
/// A chain of two contractions computes the first again for each sweep along
/// its rows and each tile of the second's columns. That pays up to these sizes
/// of the first's depth and the second's columns, which are those of attention.
constexpr int64_t kLongestChainSide = 256;
constexpr int64_t kChainTileSide = 128;
/// A factor with unaligned rows is first copied to aligned ones, if each of its
/// elements takes part in at least so many products.
constexpr int64_t kReuseToAlign = 512;
/// The elements that a tile may grow to unasked. Several such tiles fit in
/// shared memory, whatever their type. An accumulator stays in registers.
constexpr int64_t kMostBlockElements = 4096;
constexpr int64_t kMostAccumulated = 16384;
/// A reduction is split until the grid has about this many blocks, as long as
/// each keeps this many iterations and this many tiles.
constexpr int64_t kEnoughBlocks = 1024;
constexpr int64_t kShortestPiece = 64;
constexpr int64_t kFewestSteps = 4;
/// With more memrefs than this in flight, a barrier is cheaper than the search
/// for a conflict.
constexpr size_t kMostPending = 32;
/// The iterations whose loads are in shared memory or on their way there.
constexpr int64_t kMostStages = 4;

} // namespace mlir::mask

#endif // MASK_LIB_TARGET_THRESHOLDS_H
