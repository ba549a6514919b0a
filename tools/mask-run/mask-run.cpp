// Compiles a function with Mask, runs it, and checks or times it. See
// docs/mask-run.md.

#include "../common/OutputFile.h"
#include "Error.h"
#include "Export.h"
#include "Host.h"
#include "Mask/Mask.h"
#include "Timing.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/SourceMgr.h"

#include <cmath>
#include <deque>
#include <map>

using namespace mlir;
using namespace mlir::mask::run;
namespace cl = llvm::cl;

namespace {
struct Flags {
  cl::OptionCategory category{"mask-run options"};
  cl::cat cat{category};
  cl::opt<std::string> file{cl::Positional, cl::Required, cl::desc("<file>"),
                            cat};
  cl::list<std::string> entries{
      "entry", cl::CommaSeparated, cl::value_desc("names"), cat,
      cl::desc("The functions to run (default: the only public one)")};
  cl::list<std::string> args{
      "arg", cat,
      cl::desc("One argument: 37x101, mxn+2:positive, 2.5, "
               "'dense<[1,2]> : tensor<2xi32>', 3x4@file.bin or %0")};
  cl::opt<std::string> data{
      "data", cl::init("signed"), cl::value_desc("kind"), cat,
      cl::desc("Random data: signed, positive, negative, whole, special, "
               "bits or LOW..HIGH")};
  cl::list<std::string> sizes{
      "sizes", cl::value_desc("list"), cat,
      cl::desc("Values for all symbols (0,1,7..9) or for one (n=3,64)")};
  cl::opt<unsigned> maxCases{
      "max-cases", cl::init(100), cat,
      cl::desc("Run a sample of the combinations of sizes past this many")};
  cl::opt<unsigned> seed{"seed", cl::desc("The seed of sizes and data"), cat};

  cl::list<std::string> options{
      "options", cat,
      cl::desc("Options of the pipeline; repeat it to run several sets")};
  cl::list<std::string> strategies{
      "strategy", cl::CommaSeparated, cl::value_desc("names"), cat,
      cl::desc("Run each set of options with these strategies, or 'all'")};
  cl::opt<std::string> passes{
      "passes", cl::value_desc("pipeline"), cat,
      cl::desc("Lower with these passes in place of Mask's pipeline")};
  cl::opt<Gpu> gpu{
      "gpu", cl::init(Gpu::None), cat,
      cl::desc("Compile with mask-lower-to-nvvm, and run"),
      cl::values(
          clEnumValN(Gpu::Emulate, "emulate", "on the host, with checks"),
          clEnumValN(Gpu::Cuda, "cuda", "on an NVIDIA card"))};
  cl::opt<bool> ndVector{"nd-vector", cat,
                         cl::desc("Compile with mask-lower-to-nd-vector, and "
                                  "then with upstream's passes")};
  cl::opt<bool> reference{
      "reference", cat, cl::desc("Run the reference in place of Mask's code")};
  cl::opt<bool> optimize{
      "optimize", cl::init(true), cat,
      cl::desc("Let LLVM optimize Mask's code (default: true)")};
  cl::opt<bool> checked{"checked", cat,
                        cl::desc("Add MLIR's runtime verification")};
  cl::opt<bool> remarks{"remarks", cl::desc("Print Mask's remarks"), cat};

  cl::opt<bool> compare{"compare", cl::desc("Compare with the reference"), cat};
  cl::opt<std::string> against{
      "against", cl::value_desc("file"), cat,
      cl::desc("Compare with the reference of a function in this file")};
  cl::opt<std::string> againstEntry{
      "against-entry", cl::value_desc("name"), cat,
      cl::desc("Compare with the reference of this function")};
  cl::opt<std::string> oracle{
      "oracle", cl::value_desc("file"), cat,
      cl::desc("Compare with another compiler's LLVM dialect for the module")};
  cl::opt<double> rtol{"rtol", cl::desc("Relative tolerance"), cat};
  cl::opt<double> atol{"atol", cl::desc("Absolute tolerance"), cat};
  cl::opt<unsigned> maxAllocations{
      "max-allocations", cl::init(~0U), cat,
      cl::desc("Fail if a call allocates on the heap more often")};
  cl::opt<uint64_t> maxPeakBytes{
      "max-peak-bytes", cl::init(UINT64_MAX), cat,
      cl::desc(
          "Fail if a call holds more on the heap at once, results included")};

  cl::opt<bool> print{"print", cat,
                      cl::desc("Print the results and the memref arguments")};
  cl::opt<std::string> save{
      "save", cl::value_desc("directory"), cat,
      cl::desc("Save the inputs and the outputs as raw files")};
  cl::opt<bool> exportCases{
      "export", cat,
      cl::desc("Only print the inputs and the reference's outputs, as JSON")};
  cl::opt<bool> costs{
      "costs", cat, cl::desc("Print what a card would pay for a second call")};
  cl::opt<bool> time{"time", cl::desc("Time the call"), cat};

  bool compares() const {
    return compare || !against.empty() || !againstEntry.empty();
  }

  Tolerance getTolerance() const {
    auto given = [](const cl::opt<double> &flag) {
      if (flag < 0 || std::isnan(flag))
        fail("--", flag.ArgStr, " must be at least 0");
      return flag.getNumOccurrences() > 0 ? std::optional<double>(flag)
                                          : std::nullopt;
    };
    return {given(rtol), given(atol)};
  }

  /// Each `--options` with each `--strategy`.
  std::vector<std::string> getOptionSets() const;
};
} // namespace

static std::vector<std::string> orEmptyString(ArrayRef<std::string> list) {
  return list.empty() ? std::vector<std::string>(1) : list.vec();
}

std::vector<std::string> Flags::getOptionSets() const {
  std::vector<std::string> names(strategies.begin(), strategies.end());
  if (names.empty())
    return orEmptyString(options);
  if (llvm::is_contained(names, "all"))
    names = {"auto", "mask", "peel", "overlap", "pad", "pad-mask"};
  std::vector<std::string> sets;
  for (const std::string &set : orEmptyString(options))
    for (const std::string &name : names)
      sets.push_back(concat(set, set.empty() ? "" : " ", "strategy=", name));
  return sets;
}

static void saveArray(StringRef directory, StringRef kind, size_t index,
                      const Array &array) {
  std::string path = concat(directory, "/", kind, index, ".bin");
  std::error_code error = llvm::sys::fs::create_directories(directory);
  if (!error)
    error = mask::writeFile(path, llvm::toStringRef(array.getBytes()));
  if (error)
    fail("cannot write '", path, "': ", error.message());
}

static void report(const Flags &flags, ArrayRef<Input> inputs,
                   const Outcome &outcome) {
  if (flags.print) {
    for (const Output &output : outcome.outputs) {
      output.data.print(llvm::outs() << output.getName() << ": ");
      llvm::outs() << "\n";
    }
  }
  if (flags.save.empty())
    return;
  for (auto [index, input] : llvm::enumerate(inputs))
    saveArray(flags.save, "input", index, input.data);
  for (const Output &output : outcome.outputs)
    saveArray(flags.save, output.kind, output.index, output.data);
}

static void expectSame(const Flags &flags, const Outcome &outcome,
                       const Outcome &expected) {
  for (auto [actual, wanted] :
       llvm::zip_equal(outcome.outputs, expected.outputs)) {
    ErrorContext context(actual.getName());
    expectEqual(actual.data, wanted.data, flags.getTolerance());
  }
}

/// Runs `kernel` in every placement that its arguments can have.
static void check(const Flags &flags, const Kernel &kernel,
                  ArrayRef<Input> inputs, const Outcome &expected) {
  SmallVector<Placement> placements = {{true, false}, {false, false}};
  if (llvm::any_of(kernel.signature.type.getInputs(), [](Type type) {
        auto memref = dyn_cast<MemRefType>(type);
        return memref && !memref.getLayout().isIdentity();
      }))
    placements.append({{true, true}, {false, true}});
  if (kernel.gpu == Gpu::Emulate)
    for (Placement placement : llvm::to_vector(placements))
      placements.push_back({placement.atEnd, placement.gaps, true});

  for (Placement placement : placements) {
    ErrorContext order(placement.backwards ? "threads backwards" : "");
    Outcome outcome = Call(kernel, inputs, placement).run();
    expectSame(flags, outcome, expected);
    if (outcome.numLeaks > 0)
      fail("leaks ", outcome.numLeaks, " of its ", outcome.numAllocations,
           " heap allocations");
  }
}

namespace {
/// What the kernels of one function are compared with.
struct Oracles {
  /// By whether a kernel is ordered, since a narrow sum then means another
  /// thing.
  std::map<bool, Kernel> references;
  std::optional<Kernel> foreign;
};
} // namespace

static void runKernels(const Flags &flags, ArrayRef<Kernel> kernels,
                       const Oracles &oracles, ArrayRef<Input> inputs) {
  std::map<const Kernel *, Outcome> outcomes;
  auto expect = [&](const Kernel &oracle) -> const Outcome & {
    ErrorContext context(oracle.label);
    if (!outcomes.count(&oracle))
      outcomes[&oracle] = Call(oracle, inputs, {}).run();
    return outcomes[&oracle];
  };
  for (const Kernel &kernel : kernels) {
    ErrorContext context(kernel.label);
    // First, since it says which sizes disagree where an oracle would not.
    Outcome outcome = Call(kernel, inputs, {}).run();
    report(flags, inputs, outcome);
    if (flags.costs) {
      emulator::Costs costs;
      Call(kernel, inputs, {}).run(&costs);
      costs.print(llvm::outs());
    }
    if (outcome.numAllocations > flags.maxAllocations)
      fail("makes ", outcome.numAllocations,
           " heap allocations, but --max-allocations is ",
           flags.maxAllocations);
    if (outcome.peakBytes > flags.maxPeakBytes)
      fail("holds ", outcome.peakBytes,
           " bytes on the heap, but --max-peak-bytes is ", flags.maxPeakBytes);
    if (flags.compares())
      check(flags, kernel, inputs,
            expect(oracles.references.at(kernel.isOrdered)));
    if (oracles.foreign) {
      ErrorContext against("with the oracle as reference");
      expectSame(flags, outcome, expect(*oracles.foreign));
    }
  }
}

static Kernel compileComparison(const Flags &flags, ModuleOp module,
                                const Program &program, bool isOrdered) {
  StringRef entry = flags.againstEntry;
  if (entry.empty() && module.lookupSymbol(program.entry))
    entry = program.entry;
  Program other = extractProgram(module, entry, flags.checked);
  if (other.signature.type != program.signature.type)
    fail("has the type ", program.signature.type, ", but @", other.entry,
         " has ", other.signature.type);
  return compileReference(other, flags.time, isOrdered);
}

namespace {
/// One function, compiled in each way that the flags ask for.
struct Subject {
  Subject(const Flags &flags, ModuleOp module, StringRef entry)
      : program(extractProgram(module, entry, flags.checked)),
        name("@" + program.entry), arguments([&] {
          ErrorContext context(name);
          return Arguments(flags.args, program.signature.type.getInputs(),
                           RandomData(flags.data));
        }()) {}

  Program program;
  std::string name;
  Arguments arguments;
  std::vector<Kernel> kernels;
  Oracles oracles;
};
} // namespace

static void compileSubject(const Flags &flags, Subject &subject,
                           ModuleOp against, ModuleOp oracle) {
  const Program &program = subject.program;
  std::vector<Kernel> &kernels = subject.kernels;
  if (flags.reference)
    kernels.push_back(compileReference(program, flags.time));
  else
    for (const std::string &options : flags.getOptionSets())
      kernels.push_back(
          flags.gpu == Gpu::None
              ? (flags.ndVector ? compileThroughNDVectors : compile)(
                    program, options, flags.passes, flags.optimize)
              : compileForGpu(program, options, flags.passes, flags.gpu));
  Oracles &oracles = subject.oracles;
  for (const Kernel &kernel : kernels)
    if (flags.compares() && !oracles.references.count(kernel.isOrdered))
      oracles.references.emplace(
          kernel.isOrdered,
          compileComparison(flags, against, program, kernel.isOrdered));
  if (oracle)
    oracles.foreign = loadOracle(program, oracle);
}

/// Runs `subjects` on the data of one case, and races them if that is asked
/// for.
static void runCase(const Flags &flags, const std::deque<Subject> &subjects,
                    const Binding &binding) {
  if (!binding.empty() && (flags.print || flags.time || flags.costs))
    llvm::outs() << formatBinding(binding) << "\n";
  std::deque<std::vector<Input>> inputs;
  SmallVector<Entrant> entrants;
  for (const Subject &subject : subjects) {
    ErrorContext context(subject.name);
    ErrorContext caseContext(formatBinding(binding));
    inputs.push_back(subject.arguments.build(binding, flags.seed));
    runKernels(flags, subject.kernels, subject.oracles, inputs.back());
    auto enter = [&](const Kernel &kernel) {
      std::string label = kernel.label;
      if (subjects.size() > 1)
        label = concat(subject.name, label.empty() ? "" : " ", label);
      entrants.push_back(
          {label.empty() ? "mask" : label, kernel, inputs.back()});
    };
    if (flags.compares())
      enter(subject.oracles.references.begin()->second);
    llvm::for_each(subject.kernels, enter);
  }
  if (flags.time)
    printTimings(entrants);
}

static void runTogether(const Flags &flags, ArrayRef<std::string> entries,
                        ModuleOp module, ModuleOp against, ModuleOp oracle) {
  std::deque<Subject> subjects;
  std::vector<Binding> cases;
  for (const std::string &entry : entries) {
    Subject &subject = subjects.emplace_back(flags, module, entry);
    ErrorContext context(subject.name);
    cases = sweepSizes(subject.arguments.getSymbols(), flags.sizes,
                       flags.maxCases, flags.seed);
    if (flags.exportCases) {
      exportCases(llvm::outs(), subject.program.entry,
                  compileComparison(flags, against, subject.program,
                                    /*isOrdered=*/false),
                  subject.arguments, cases, flags.seed, flags.getTolerance());
      continue;
    }
    compileSubject(flags, subject, against, oracle);
    if (!flags.save.empty() &&
        (cases.size() > 1 || subject.kernels.size() > 1 ||
         flags.entries.size() > 1))
      fail("--save needs one function, one set of options and one case");
  }
  if (flags.exportCases)
    return;
  for (const Binding &binding : cases)
    runCase(flags, subjects, binding);
  if (!flags.compares() && !oracle)
    return;
  for (const Subject &subject : subjects)
    llvm::outs() << subject.name << " equals the "
                 << (!oracle            ? "reference"
                     : flags.compares() ? "reference and the oracle"
                                        : "oracle")
                 << (cases.size() > 1 ? concat(" in ", cases.size(), " cases")
                                      : "")
                 << "\n";
}

static OwningOpRef<ModuleOp> parseFile(StringRef path, llvm::SourceMgr &sources,
                                       MLIRContext &context) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    fail("cannot read '", path, "': ", file.getError().message());
  sources.AddNewSourceBuffer(mask::alignSource(std::move(*file)),
                             llvm::SMLoc());
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(sources, &context);
  if (!module)
    fail("'", path, "' is not a valid module");
  return module;
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  initializeHost();
  registerAllPasses();
  mask::registerPasses();
  Flags flags;
  cl::HideUnrelatedOptions(flags.category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Runs, checks and times a function with Mask\n");
  if (flags.time && flags.gpu == Gpu::Emulate)
    fail("--time would measure the emulator; use --gpu=cuda");
  if (flags.costs && flags.gpu != Gpu::Emulate)
    fail("--costs needs --gpu=emulate");
  if (flags.ndVector && flags.gpu != Gpu::None)
    fail("--nd-vector runs on the CPU, and cannot go with --gpu");
  selectGpu(flags.gpu);

  DialectRegistry registry;
  mask::registerDialects(registry);
  registerAllToLLVMIRTranslations(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.printOpOnDiagnostic(false);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  if (flags.remarks)
    mask::enableRemarks(context);

  OwningOpRef<ModuleOp> module = parseFile(flags.file, sources, context);
  llvm::SourceMgr otherSources;
  OwningOpRef<ModuleOp> other;
  if (!flags.against.empty())
    other = parseFile(flags.against, otherSources, context);
  llvm::SourceMgr oracleSources;
  OwningOpRef<ModuleOp> oracle;
  if (!flags.oracle.empty())
    oracle = parseFile(flags.oracle, oracleSources, context);
  std::vector<std::string> entries = orEmptyString(flags.entries);
  size_t together = flags.time ? entries.size() : 1;
  for (size_t first = 0; first < entries.size(); first += together)
    runTogether(flags, ArrayRef(entries).slice(first, together), *module,
                other ? *other : *module, *oracle);
  return 0;
}
