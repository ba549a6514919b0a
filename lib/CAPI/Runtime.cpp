#include "Runtime.h"

#include "mlir/ExecutionEngine/CRunnerUtils.h"
#include "llvm/ADT/StringMap.h"

#include <csetjmp>
#include <cstdarg>
#include <dlfcn.h>

using namespace mlir;
using namespace mlir::mask;
using capi::Call;

namespace {
/// One thread's part in a call.
struct Frame {
  Call &call;
  std::jmp_buf exit;
};

using Microtask = void (*)(int32_t *, int32_t *, void *);
using ForkCall = void (*)(void *, int32_t, Microtask, ...);

struct Team {
  Call &call;
  Microtask task;
  void *captured;
};
} // namespace

static thread_local Frame *currentFrame;

void Call::run(function_ref<void()> code) {
  Frame frame{*this, {}};
  Frame *outer = std::exchange(currentFrame, &frame);
  if (setjmp(frame.exit) == 0)
    code();
  currentFrame = outer;
}

void Call::hold(void *block) {
  std::lock_guard lock(mutex);
  if (block)
    blocks.insert(block);
}

bool Call::release(void *block) {
  std::lock_guard lock(mutex);
  return blocks.erase(block);
}

void Call::fail(MlirMaskStatus why, StringRef text) {
  std::lock_guard lock(mutex);
  if (status != MlirMaskSuccess)
    return;
  status = why;
  message = text.rtrim('\n');
}

void Call::freeAll() {
  llvm::for_each(blocks, std::free);
  blocks.clear();
}

/// The jump runs no destructor, so no caller may have one pending.
[[noreturn]] static void leaveCall() { std::longjmp(currentFrame->exit, 1); }

[[noreturn]] static void failCall(MlirMaskStatus why, const char *message) {
  currentFrame->call.fail(why, message);
  leaveCall();
}

[[noreturn]] static void onAbort() {
  failCall(MlirMaskFailedAssertion, "the program called 'abort'");
}

[[noreturn]] static void onFailure(int /*file*/, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = nullptr;
  int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  currentFrame->call.hold(length < 0 ? nullptr : message);
  failCall(MlirMaskFailedAssertion, length < 0 ? format : message);
}

static void *holdOrFail(void *block) {
  if (!block)
    failCall(MlirMaskOutOfMemory, "the call cannot allocate its memory");
  currentFrame->call.hold(block);
  return block;
}

static void *onMalloc(size_t bytes) {
  return holdOrFail(std::malloc(std::max<size_t>(bytes, 1)));
}

static void *onCalloc(size_t count, size_t bytes) {
  return holdOrFail(
      std::calloc(std::max<size_t>(count, 1), std::max<size_t>(bytes, 1)));
}

static void *onAlignedAlloc(size_t alignment, size_t bytes) {
  return holdOrFail(std::aligned_alloc(alignment, std::max(bytes, alignment)));
}

static void onFree(void *block) {
  currentFrame->call.release(block);
  std::free(block);
}

static void *onSwapWorkspace(void *block) {
  Call &call = currentFrame->call;
  call.release(block);
  void *old = call.workspace.exchange(block);
  call.hold(old);
  return old;
}

/// Null if it is not installed. Its symbols stay out of the process's, where
/// they would take the place of those of another OpenMP.
static void *getOpenMP() {
  static void *library = dlopen("libomp.so.5", RTLD_NOW | RTLD_LOCAL);
  return library;
}

static void joinTeam(int32_t *thread, int32_t *bound, void *opaque) {
  auto &team = *static_cast<Team *>(opaque);
  team.call.run([&] { team.task(thread, bound, team.captured); });
}

/// A thread that fails leaves only its task, and the call ends after the team.
/// MLIR passes all that a task captures in one structure.
static void onFork(void *place, int32_t count, Microtask task, ...) {
  static auto fork =
      reinterpret_cast<ForkCall>(dlsym(getOpenMP(), "__kmpc_fork_call"));
  va_list arguments;
  va_start(arguments, task);
  Team team{currentFrame->call, task,
            count == 0 ? nullptr : va_arg(arguments, void *)};
  va_end(arguments);
  fork(place, 1, joinTeam, &team);
  if (team.call.status != MlirMaskSuccess)
    leaveCall();
}

llvm::Expected<void *> capi::findRuntimeSymbol(StringRef name) {
  auto address = [](auto *function) {
    return reinterpret_cast<void *>(function);
  };
  static const llvm::StringMap<void *> own{
      {"abort", address(onAbort)},
      {kFailName, address(onFailure)},
      {"malloc", address(onMalloc)},
      {"calloc", address(onCalloc)},
      {"aligned_alloc", address(onAlignedAlloc)},
      {"free", address(onFree)},
      {kSwapWorkspaceName, address(onSwapWorkspace)},
      {"__kmpc_fork_call", address(onFork)},
      // This use keeps MLIR's runner library linked, and the rest of it in
      // reach.
      {"memrefCopy", address(memrefCopy)},
  };
  bool isOpenMP = name.starts_with("__kmpc_");
  if (isOpenMP && !getOpenMP())
    return llvm::createStringError("threads need OpenMP's libomp.so.5, which "
                                   "cannot be loaded");
  if (void *found = own.lookup(name))
    return found;
  if (void *found =
          dlsym(isOpenMP ? getOpenMP() : RTLD_DEFAULT, name.str().c_str()))
    return found;
  return llvm::createStringError("the module uses '" + name +
                                 "', which this process does not define");
}
