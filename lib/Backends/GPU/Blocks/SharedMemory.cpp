// The shared memory of a block: what is reserved for the whole kernel, and then
// scratch memory that each exchange between threads uses anew.

#include "BlockBuilder.h"

using namespace mlir;
using namespace mlir::mask;
using namespace mlir::mask::threads;

MemRefType BlockBuilder::getSharedType(ArrayRef<int64_t> shape, Type element) {
  return MemRefType::get(
      shape, element, AffineMap(),
      gpu::AddressSpaceAttr::get(getContext(), gpu::AddressSpace::Workgroup));
}

int64_t BlockBuilder::getSharedBytes(MemRefType type) {
  // Far past any chip's limit, and far from overflowing a sum.
  constexpr uint64_t kMost = uint64_t(1) << 40;
  uint64_t bytes = getBytes(type.getElementType());
  for (int64_t size : type.getShape())
    bytes = llvm::SaturatingMultiply<uint64_t>(bytes, size);
  return static_cast<int64_t>(
      llvm::alignTo(std::min(bytes, kMost), kSharedAlignment));
}

static int64_t roundUp(int64_t bytes, int64_t alignment) {
  return llvm::divideCeilSigned(bytes, alignment) * alignment;
}

Value BlockBuilder::reserve(int64_t bytes, int64_t alignment) {
  int64_t offset = roundUp(reservedBytes, alignment);
  reservedBytes = offset + bytes;
  return index(offset);
}

int64_t BlockBuilder::getSharedBytes() const {
  return roundUp(reservedBytes, scratchAlignment) + mostScratchBytes;
}

int64_t BlockBuilder::getRoom(int64_t scratch) const {
  // For mbarriers, and for the gaps that alignment leaves.
  constexpr int64_t kSpare = 8 << 10;
  return plan.options.chip.sharedBytes - kSpare - reservedBytes -
         std::max(scratch, mostScratchBytes);
}

bool BlockBuilder::hasRoomFor(int64_t bytes) const {
  return getRoom(bytes) >= 0;
}

Value BlockBuilder::view(MemRefType type, Value offset) {
  return memref::ViewOp::create(*this, type, shared, offset, ValueRange());
}

void BlockBuilder::beginExchange() {
  // A tensor copy may be the next to write what threads have just read.
  if (plan.options.access == AccessMode::Block)
    publish();
  else
    barrier();
  scratchBytes = 0;
}

Value BlockBuilder::takeScratchBytes(int64_t bytes, int64_t alignment) {
  int64_t offset = roundUp(scratchBytes, alignment);
  scratchBytes = offset + bytes;
  mostScratchBytes = std::max(mostScratchBytes, scratchBytes);
  scratchAlignment = std::max(scratchAlignment, alignment);
  // Not folded, as the start is still to be set.
  return arith::AddIOp::create(*this, scratchStart, index(offset));
}

Value BlockBuilder::takeScratch(ArrayRef<int64_t> shape, Type element) {
  MemRefType type = getSharedType(shape, element);
  return view(type, takeScratchBytes(getSharedBytes(type), kSharedAlignment));
}

Image BlockBuilder::takeScratch(Image image) {
  image.start = takeScratchBytes(image.getBytes(), image.getAlignment());
  return image;
}

Value BlockBuilder::share(Value value, int64_t rowPadding) {
  const Layout &layout = getLayout(value);
  Ints shape = layout.shape;
  if (shape.size() > 1)
    shape.back() += rowPadding;
  Value array = takeScratch(shape, getElementTypeOf(value.getType()));
  write(layout, get(value).slots, array);
  return array;
}

void BlockBuilder::write(const Layout &layout, ValueRange slots, Value array) {
  Places places(*this, layout);
  Values capacity = indices(layout.shape);
  for (size_t first = 0; first < slots.size(); first += layout.run)
    when(both(places.isOwner(), places.isWithin(first, capacity)), [&] {
      for (size_t slot : llvm::seq<size_t>(first, first + layout.run))
        memref::StoreOp::create(*this, slots[slot], array,
                                places.getPoint(slot));
    });
}

Values BlockBuilder::read(const Layout &layout, Value array,
                          ArrayRef<int64_t> dims) {
  Ints slotMap;
  Layout part = layout.project(dims, slotMap);
  Places places(*this, part);
  Values elements;
  for (size_t slot : llvm::seq(places.size()))
    elements.push_back(
        memref::LoadOp::create(*this, array, places.getClampedPoint(slot)));
  return pick(elements, slotMap);
}

Values BlockBuilder::read(const Layout &layout, Value array) {
  return read(layout, array,
              to_vector(llvm::seq(static_cast<int64_t>(layout.shape.size()))));
}

void BlockBuilder::finish() {
  renewThreadNumbers();
  scratchStart.setValueAttr(
      getIndexAttr(roundUp(reservedBytes, scratchAlignment)));
  setInsertionPoint(plan.launch);
  plan.launch.getBlockSizeXMutable().assign(index(plan.threads));
  plan.launch.getDynamicSharedMemorySizeMutable().assign(
      integer(getSharedBytes(), 32));
}
