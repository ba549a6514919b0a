#include "Instructions.h"

#include "llvm/ADT/StringSwitch.h"

using namespace mlir::mask::run;
using namespace mlir::mask::run::emulator;
using llvm::StringRef;

static Behavior decodeSpecialRegister(StringRef name) {
  if (name == "laneid")
    return [](Registers &r) { r.out[0] = getPosition().getLane(); };
  if (name == "warpsize")
    return [](Registers &r) { r.out[0] = kWarpSize; };
  auto [kind, axis] = name.split('.');
  using Reader = Dim3 (*)();
  Reader read =
      llvm::StringSwitch<Reader>(kind)
          .Case("tid", [] { return getPosition().getThreadId(); })
          .Case("ntid", [] { return getPosition().launch->blockSize; })
          .Case("ctaid", [] { return getPosition().block; })
          .Case("nctaid", [] { return getPosition().launch->gridSize; })
          .Default(nullptr);
  size_t dim = StringRef("xyz").find(axis);
  if (!read || dim == StringRef::npos)
    return nullptr;
  return [=](Registers &r) { r.out[0] = read()[dim]; };
}

/// An instruction whose first operand is its member mask.
template <typename Exchange>
static Behavior acrossWarp(Exchange exchange) {
  return [=](Registers &r) { meetWarp(r.in[0], exchange); };
}

static Behavior decodeShuffle(StringRef mode) {
  char kind = mode.front();
  return acrossWarp([=](Lanes lanes) {
    for (int lane = 0; lane < int{kWarpSize}; ++lane) {
      Registers *r = lanes[lane];
      if (!r)
        continue;
      int operand = r->in[2] & 31;
      int segment = r->in[3] >> 8 & 31;
      int limit = (lane & segment) | (r->in[3] & 31 & ~segment);
      int source = (lane & segment) | (operand & ~segment);
      if (kind == 'u')
        source = lane - operand;
      else if (kind == 'd')
        source = lane + operand;
      else if (kind == 'b')
        source = lane ^ operand;
      bool inRange = kind == 'u' ? source >= limit : source <= limit;
      const Registers *other = lanes[inRange ? source : lane];
      // The value of a lane that takes no part is undefined.
      r->out[0] = other ? other->in[1] : ~uint64_t{0};
      r->out[1] = inRange;
    }
  });
}

/// Gives each lane what `combine` makes of all the lanes' values. A vote takes
/// its member mask first, and a reduction last.
template <typename Combine>
static Behavior reduceWarp(bool isVote, uint32_t initial, Combine combine) {
  auto exchange = [=](Lanes lanes) {
    uint32_t result = initial;
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      if (lanes[lane])
        result = combine(result, lanes[lane]->in[isVote ? 1 : 0], lane);
    for (unsigned lane = 0; lane < kWarpSize; ++lane)
      if (lanes[lane])
        lanes[lane]->out[0] = result;
  };
  return [=](Registers &r) { meetWarp(r.in[isVote ? 0 : 1], exchange); };
}

static Behavior decodeWarpReduction(StringRef name) {
  using U = uint32_t;
  using S = int32_t;
  auto reduce = [&](U initial, auto combine) {
    return reduceWarp(name.starts_with("vote."), initial, combine);
  };
  if (name == "vote.ballot.sync")
    return reduce(0, [](U a, U b, U lane) { return a | b << lane; });
  if (name == "vote.all.sync" || name == "redux.sync.and")
    return reduce(~0U, [](U a, U b, U) { return a & b; });
  if (name == "vote.any.sync" || name == "redux.sync.or")
    return reduce(0, [](U a, U b, U) { return a | b; });
  if (name == "redux.sync.xor")
    return reduce(0, [](U a, U b, U) { return a ^ b; });
  if (name == "redux.sync.add")
    return reduce(0, [](U a, U b, U) { return a + b; });
  if (name == "redux.sync.umin")
    return reduce(~0U, [](U a, U b, U) { return std::min(a, b); });
  if (name == "redux.sync.umax")
    return reduce(0, [](U a, U b, U) { return std::max(a, b); });
  if (name == "redux.sync.min")
    return reduce(INT32_MAX, [](S a, S b, U) { return std::min(a, b); });
  if (name == "redux.sync.max")
    return reduce(INT32_MIN, [](S a, S b, U) { return std::max(a, b); });
  return nullptr;
}

Behavior emulator::decodeThreadInstruction(StringRef name) {
  if (name.consume_front("read.ptx.sreg."))
    return decodeSpecialRegister(name);
  if (name.consume_front("shfl.sync."))
    return decodeShuffle(name);
  if (name == "barrier.cta.sync.aligned.all")
    return [](Registers &) { meetBlock(); };
  if (name == "bar.warp.sync")
    return acrossWarp([](Lanes) {});
  // One thread runs at a time, so memory is always in order.
  if (name.starts_with("membar.") || name.starts_with("fence.") ||
      name.starts_with("prefetch."))
    return [](Registers &) {};
  return decodeWarpReduction(name);
}
