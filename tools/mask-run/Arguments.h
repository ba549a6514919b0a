// From the text of `--arg` to the data of an argument.

#ifndef MASK_RUN_ARGUMENTS_H
#define MASK_RUN_ARGUMENTS_H

#include "RandomData.h"

namespace mlir::mask::run {

/// One argument of one call.
struct Input {
  Array data;
  /// The earlier argument whose memory this one shares.
  std::optional<unsigned> aliasOf;
};

/// The arguments of a function, for any values of their symbols.
class Arguments {
public:
  /// `texts` holds one `--arg` for each of `types`, or none at all.
  Arguments(ArrayRef<std::string> texts, TypeRange types,
            const RandomData &defaultData);

  const Binding &getSymbols() const { return symbols; }
  std::vector<Input> build(const Binding &binding, uint64_t seed) const;

private:
  /// The first of `aliasOf`, `literal`, `integer` and `contents` that is set
  /// gives the data. With none of them, the data is random.
  struct Spec {
    Type type;
    RandomData random;
    std::optional<unsigned> aliasOf{};
    std::optional<Array> literal{};
    std::optional<SizeExpr> integer{};
    std::optional<std::string> contents{};
    /// Empty to take the shape from the type.
    std::vector<SizeExpr> shape{};
  };

  void parse(StringRef text, Spec &spec);
  void parseShape(StringRef text, Spec &spec);
  static Array buildData(const Spec &spec, const Binding &binding,
                         std::mt19937_64 &random);

  std::vector<Spec> specs;
  Binding symbols;
};

} // namespace mlir::mask::run

#endif // MASK_RUN_ARGUMENTS_H
