#include "Plan.h"

#include "Analysis/Domain.h"
#include "IR/Traps.h"
#include "Target/Thresholds.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

constexpr int64_t kMostThreads = 1024;
/// Those that the threads of a block share.
constexpr int64_t kRegisters = 65536;

int64_t threads::getBytes(Type element) {
  return static_cast<int64_t>(
      llvm::PowerOf2Ceil(DataLayout().getTypeSize(element)));
}

bool threads::isPackable(Type element) {
  return element.isIndex() ||
         (element.isIntOrFloat() && getBytes(element) <= 8 &&
          element.getIntOrFloatBitWidth() == 8 * getBytes(element));
}

remark::RemarkOpts threads::getRemarkOptions(StringRef name) {
  return remark::RemarkOpts::name(name).category("mask");
}

bool threads::reducesFreely(ReduceOp op) {
  // Slots that do not count are combined too, and nothing may branch on them.
  return op.isReorderable() && !mayTrap(op) &&
         llvm::all_of(*op.getBody(), [](Operation &each) {
           return each.getNumRegions() == 0;
         });
}

bool threads::suitsTensorCores(ContractOp op) {
  Type factor = getElementTypeOf(op.getLhs().getType());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Ints depths = getCombinedDims(op);
  if (op.getOrdered() || !isa<Float16Type, BFloat16Type>(factor) ||
      factor != getElementTypeOf(op.getRhs().getType()) ||
      !getElementTypeOf(op.getType()).isF32() || maps[2].getNumResults() < 2 ||
      depths.empty() ||
      op.getLoopCapacities()[depths.back()] % kTensorCoreDepth != 0)
    return false;
  auto getSides = [&](int64_t loop) {
    return std::pair(maps[0].isFunctionOfDim(loop),
                     maps[1].isFunctionOfDim(loop));
  };
  unsigned last = maps[2].getNumResults() - 1;
  auto rows = getSides(maps[2].getDimPosition(last - 1));
  auto columns = getSides(maps[2].getDimPosition(last));
  return rows.first != rows.second && columns.first != columns.second &&
         rows != columns && getSides(depths.back()) == std::pair(true, true);
}

/// The tiles of `op`, each with a key. Those with equal keys share a layout.
static SmallVector<std::pair<Ints, Value>> getKeyedTiles(Operation *op) {
  SmallVector<std::pair<Ints, Value>> tiles;
  auto isTile = [](Value value) { return isa<TileType>(value.getType()); };
  if (hasDomain(op)) {
    // The factors of a contraction go through shared memory.
    for (OpOperand &operand :
         op->getOpOperands().drop_front(isa<ContractOp>(op) ? 2 : 0))
      if (isTile(operand.get()))
        tiles.emplace_back(getDomainDims(operand), operand.get());
    for (OpResult result : op->getResults())
      if (isTile(result))
        tiles.emplace_back(getDomainDims(result), result);
    return tiles;
  }
  // Control flow may hand any of its tiles to any other of that shape.
  SmallVector<Value> values(op->getOperands());
  llvm::append_range(values, op->getResults());
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      llvm::append_range(values, block.getArguments());
      llvm::append_range(values, block.back().getOperands());
    }
  for (Value value : llvm::make_filter_range(values, isTile))
    tiles.emplace_back(getShapeOf(value.getType()), value);
  return tiles;
}

void Plan::findFamilies() {
  llvm::EquivalenceClasses<Value> classes;
  SetVector<Value> all;
  launch.walk([&](Operation *op) {
    std::map<Ints, Value> firsts;
    for (auto &[key, tile] : getKeyedTiles(op)) {
      classes.unionSets(firsts.try_emplace(key, tile).first->second, tile);
      all.insert(tile);
    }
  });
  DenseMap<Value, Family *> ofLeader;
  for (Value tile : all) {
    Family *&family = ofLeader[classes.getLeaderValue(tile)];
    if (!family)
      family = &families.emplace_back();
    family->shape = Ints(getShapeOf(tile.getType()));
    family->tiles.push_back(tile);
    familyOf[tile] = family;
    if (auto op = tile.getDefiningOp<ContractOp>();
        op && (!family->contraction || suitsTensorCores(op)))
      family->contraction = op;
  }
}

/// So many of the widest elements that are loaded or stored make one access.
/// With more, the lanes of a warp would skip half of each sector.
int64_t Plan::Family::getRun() const {
  int64_t widest = 0;
  for (Value tile : tiles)
    if (tile.getDefiningOp<LoadOp>() ||
        llvm::any_of(tile.getUsers(), llvm::IsaPred<StoreOp>))
      widest = std::max(widest, getBytes(getElementTypeOf(tile.getType())));
  int64_t run = std::max<int64_t>(kAccessBytes / (widest ? widest : 4), 1);
  return shape.empty() ? 1 : std::gcd(run, shape.back());
}

/// Whether four warps together can multiply into a tile of this shape.
static bool suitsWarpgroups(ArrayRef<int64_t> shape, const Chip &chip) {
  return chip.isHopper && shape.size() == 2 && shape[0] % 64 == 0;
}

void Plan::chooseThreads() {
  auto usesTensorCores = [](const Family &family) {
    return family.contraction && suitsTensorCores(family.contraction);
  };
  bool hasTensorCores = llvm::any_of(families, usesTensorCores);
  bool hasContraction = llvm::any_of(
      families, [](const Family &family) { return family.contraction; });
  for (const Family &family : families) {
    auto grow = [&](int64_t most, int64_t slots) {
      while (threads < most &&
             ShapedType::getNumElements(family.shape) > threads * slots)
        threads *= 2;
    };
    if (!usesTensorCores(family)) {
      // The longer a warp's piece of a ragged row, the less its ends cost.
      if (!hasTensorCores)
        grow(hasContraction ? kUsualThreads : kUsualThreads / 2,
             family.getRun());
      grow(kUsualThreads, hasTensorCores ? kUsualSums : kUsualSlots);
      // Each thread needs registers beside its slots, so a tile that takes half
      // of all registers is better off with few threads.
      if (ShapedType::getNumElements(family.shape) < kRegisters / 2)
        grow(kMostThreads / 2, hasContraction ? kUsualSums : kUsualSlots);
      grow(kMostThreads, kMostSlots / 2);
      continue;
    }
    // The larger a warp's share, the fewer fragments it reads for a product.
    if (suitsWarpgroups(family.shape, options.chip))
      grow(family.shape[0] % 128 == 0 ? 8 * kWarp : 4 * kWarp, 0);
    grow(4 * kWarp, kUsualSlots);
    grow(kUsualThreads, kUsualSums);
    grow(kMostThreads, kUsualTensorCoreSums);
  }
}

std::optional<Layout> Plan::findProjection(const Family &family) const {
  Ints slotMap;
  for (Value tile : family.tiles) {
    Operation *op = tile.getDefiningOp();
    if (!isa_and_present<ReduceOp, ScanOp>(op))
      continue;
    // Each result of an op in order is the work of one thread.
    if (isa<ScanOp>(op) || !reducesFreely(cast<ReduceOp>(op)))
      return std::nullopt;
    if (const auto &whole = familyOf.at(op->getOperand(0))->layout)
      return whole->project(getDomainDims(cast<OpResult>(tile)), slotMap);
  }
  for (Value tile : family.tiles)
    for (OpOperand &use : tile.getUses())
      if (isa<BroadcastOp>(use.getOwner()))
        if (const auto &whole =
                familyOf.at(use.getOwner()->getResult(0))->layout)
          return whole->project(getDomainDims(use), slotMap);
  return std::nullopt;
}

Layout Plan::chooseLayout(const Family &family) const {
  ContractOp op = family.contraction;
  if (!op || family.shape.size() < 2) {
    std::optional<Layout> part = op ? std::nullopt : findProjection(family);
    return part ? *part
                : Layout::getCoalesced(family.shape, family.getRun(), threads);
  }
  if (suitsTensorCores(op))
    return Layout::getForTensorCores(
        family.shape, threads,
        suitsWarpgroups(family.shape, options.chip) ||
            llvm::any_of(family.tiles, [](Value tile) {
              return llvm::any_of(tile.getUsers(), llvm::IsaPred<ReduceOp>);
            }));
  // Where a factor has a row for each column of the result, neighbouring
  // threads read neighbouring rows, which lie in different banks.
  int64_t column = getDomainDims(op->getOpResult(0)).back();
  bool isAcross =
      llvm::any_of(op->getOpOperands().take_front(2), [&](OpOperand &factor) {
        Ints loops = getDomainDims(factor);
        return llvm::is_contained(loops, column) && loops.back() != column;
      });
  // A thread with a square share reads the fewest elements for each product.
  return Layout::getCoalesced(family.shape, isAcross ? 1 : family.getRun(),
                              threads, kWarp / 2);
}

Plan::Plan(gpu::LaunchOp launch, const Options &options)
    : launch(launch), options(options) {
  findFamilies();
  chooseThreads();
  scalarLayout = Layout::getCoalesced({}, 1, threads);
}

LogicalResult Plan::chooseLayouts() {
  // A projection is of a tile of a higher rank.
  std::multimap<size_t, Family *, std::greater<>> byRank;
  for (Family &family : families)
    byRank.emplace(family.shape.size(), &family);
  for (auto [rank, family] : byRank) {
    int64_t elements = ShapedType::getNumElements(family->shape);
    if (elements <= threads * kMostSlots) {
      Layout layout = chooseLayout(*family);
      size_t &most = mostSlots[family->shape];
      most = std::max(most, layout.slots.size());
      family->layout = std::move(layout);
      if (most <= kMostSlots)
        continue;
    }
    Value first = family->tiles[0];
    Operation *maker = first.getDefiningOp()
                           ? first.getDefiningOp()
                           : first.getParentBlock()->getParentOp();
    return maker->emitOpError("makes a tile of ")
           << elements << " elements, too large for " << threads
           << " threads that hold " << kMostSlots << " each";
  }
  return success();
}

const Layout &Plan::getLayout(Value tileOrScalar) const {
  if (!isa<TileType>(tileOrScalar.getType()))
    return scalarLayout;
  const std::optional<Layout> &layout = familyOf.at(tileOrScalar)->layout;
  if (!layout)
    llvm_unreachable("the layouts are chosen first");
  return *layout;
}

const Layout &Plan::getDomainLayout(Operation *op) const {
  return getLayout(isa<StoreOp, ScatterOp, ReduceOp>(op) ? op->getOperand(0)
                                                         : op->getResult(0));
}

void Plan::replace(Value old, Value replacement) {
  Family *family = familyOf.at(old);
  familyOf[replacement] = family;
}

size_t Plan::getMostSlots(ArrayRef<int64_t> shape) const {
  return mostSlots.at(Ints(shape));
}

Strategy threads::getStrategy(Operation *op, const Options &options) {
  for (; op; op = op->getParentOp())
    if (auto name = op->getAttrOfType<StringAttr>(kStrategyAttr))
      return symbolizeStrategy(name).value_or(options.strategy);
  return options.strategy;
}
