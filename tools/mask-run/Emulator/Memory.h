// The addresses that kernels see. Global and shared ones are not the host's:
// each access is checked, then translated. So a host access to them faults.

#ifndef MASK_RUN_EMULATOR_MEMORY_H
#define MASK_RUN_EMULATOR_MEMORY_H

#include "llvm/ADT/ArrayRef.h"

#include <string>

namespace mlir::mask::run::emulator {

/// An allocation or a variable.
struct Region {
  std::string name;
  uint64_t address = 0;
  uint64_t size = 0;
};

enum class Space { Any, Global, Shared };

/// Fresh memory holds junk.
uint64_t allocateGlobal(uint64_t bytes);
void freeGlobal(uint64_t address);

/// The address of a module's shared variable `index`. It has no more alignment
/// than it asks for.
uint64_t getSharedAddress(unsigned index, uint64_t alignment);

/// The address in dynamic shared memory that ends in these `bits`.
uint64_t widenSharedAddress(uint64_t low, unsigned bits);
bool isSharedAddress(uint64_t address);
/// Null unless `address` is near an allocation of global memory.
const Region *findAllocation(uint64_t address);

/// Gives a block its shared variables, full of junk, and the variables of its
/// module, which are at addresses of the host.
void mapVariables(llvm::ArrayRef<Region> shared, llvm::ArrayRef<Region> global);

/// Where the host keeps `size` bytes at `address`. Fails unless they are
/// aligned and lie in one region of `space`.
char *translate(uint64_t address, uint64_t size, uint64_t alignment,
                bool isWrite, Space space);

} // namespace mlir::mask::run::emulator

#endif // MASK_RUN_EMULATOR_MEMORY_H
