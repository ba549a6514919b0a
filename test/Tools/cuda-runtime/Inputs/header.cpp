// Compiles only if Driver.h agrees with cuda.h.

#include "Driver.h"

#include <cuda.h>
#include <string_view>
#include <type_traits>

static_assert(int{MaskCudaErrorLog} == CU_JIT_ERROR_LOG_BUFFER);
static_assert(int{MaskCudaErrorLogSize} == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
static_assert(int{MaskCudaMaxDynamicShared} ==
              CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
static_assert(int{MaskCudaReleaseThreshold} ==
              CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);

template <typename T>
constexpr bool isOpaque = std::is_void_v<T> || std::is_class_v<T>;

/// Handles and enums count as void pointers and integers.
template <typename A, typename B>
constexpr bool passAlike() {
  if constexpr (std::is_pointer_v<A> && std::is_pointer_v<B>)
    return passAlike<std::remove_pointer_t<A>, std::remove_pointer_t<B>>();
  else if constexpr (isOpaque<A> || isOpaque<B>)
    return isOpaque<A> && isOpaque<B>;
  else
    return !std::is_pointer_v<A> && !std::is_pointer_v<B> &&
           sizeof(A) == sizeof(B);
}

template <typename... A, typename... B>
constexpr bool agree(int (*)(A...), CUresult (*)(B...)) {
  return (passAlike<A, B>() && ...);
}

// cuda.h renames a function whose first version is out of date.
#define EXPANDED(name) #name
#define CHECK(name, ...)                                                       \
  static_assert(agree(static_cast<int (*)(__VA_ARGS__)>(nullptr), name));      \
  static_assert(std::string_view(#name) == EXPANDED(name));
MASK_CUDA_DRIVER_FUNCTIONS(CHECK)
