#include "inkcast/expr/machine.h"

#include "inkcast/core/lookahead.h"
#include "inkcast/core/simd.h"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inkcast/expr/machine.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

#include "inkcast/expr/op_bodies-inl.h"
#include "inkcast/expr/reads-inl.h"

HWY_BEFORE_NAMESPACE();
namespace inkcast::HWY_NAMESPACE {
namespace {

constexpr std::size_t kLanes = hn::MaxLanes(Floats());

struct Uniform {
  HWY_INLINE V operator[](std::size_t /*i*/) const { return all(value); }
  float value;
};

struct Varying {
  HWY_INLINE V operator[](std::size_t i) const { return hn::Load(Floats(), values + i); }
  const float* values;
};

/// Reads one more operand as a Uniform or a Varying. With all in hand, runs a loop made for them.
template <auto Body, int Operands, class... Ready>
HWY_INLINE void elementwise(const Instruction& instruction, const Machine& machine,
                            std::size_t count, Ready... ready) {
  if constexpr (sizeof...(Ready) == Operands) {
    float* result = machine.target(instruction.results[0]);
    HWY_UNROLL(2)
    for (std::size_t i = 0; i < count; i += kLanes) {
      hn::Store(Body(ready[i]...), Floats(), result + i);
    }
  } else {
    const Slot& slot = instruction.args[sizeof...(Ready)];
    if constexpr (Operands <= 3 || sizeof...(Ready) % 2 == 0) {
      if (slot.bank == Slot::Uniform && machine.uniforms != nullptr) {
        return elementwise<Body, Operands>(instruction, machine, count, ready...,
                                           Uniform{machine.uniforms[slot.index]});
      }
    }
    elementwise<Body, Operands>(instruction, machine, count, ready...,
                                Varying{machine.source(slot)});
  }
}

HWY_INLINE V two_products(V a, V b, V c, V d) { return body::mul_add(a, b, body::mul(c, d)); }
HWY_INLINE V cross_term(V a, V b, V c, V d) { return body::neg_mul_add(a, b, body::mul(c, d)); }
HWY_INLINE V two_products_and(V a, V b, V c, V d, V e) {
  return body::mul_add(a, b, body::mul_add(c, d, e));
}
HWY_INLINE V three_products(V a, V b, V c, V d, V e, V f) {
  return body::mul_add(a, b, two_products(c, d, e, f));
}

HWY_INLINE void sum_of_products(const Instruction& instruction, const Machine& machine,
                                std::size_t count) {
  if (instruction.operands == 6) return elementwise<three_products, 6>(instruction, machine, count);
  if (instruction.operands == 5)
    return elementwise<two_products_and, 5>(instruction, machine, count);
  if (instruction.op == Op::MulAdd)
    return elementwise<two_products, 4>(instruction, machine, count);
  elementwise<cross_term, 4>(instruction, machine, count);
}

template <Op kOp>
HWY_NOINLINE void read(const Instruction& instruction, const Machine& machine, std::size_t count) {
  float* results[4];
  const float* args[3];
  for (int k = 0; k < 4; ++k) results[k] = machine.target(instruction.results[k]);
  for (int k = 0; k < 3; ++k) args[k] = machine.source(instruction.args[k]);
  const Table table = kOp == Op::Gather ? machine.tables[instruction.resource] : Table{};
  for (std::size_t i = 0; i < count; i += kLanes) {
    Four values;
    if constexpr (kOp == Op::Gather) {
      values = gather(table, args[0] + i);
    } else {
      values = sample(*machine.textures[instruction.resource], Varying{args[0]}[i],
                      Varying{args[1]}[i], Varying{args[2]}[i]);
    }
    for (int k = 0; k < 4; ++k) {
      if (results[k] != nullptr) hn::Store(values.at[k], Floats(), results[k] + i);
    }
  }
}

void run(std::span<const Instruction> code, const Machine& given, std::size_t count) {
  const Machine machine = given;  // A copy that vector stores cannot alias.
  Lookahead lookahead;
  for (const Instruction& instruction : code) {
    lookahead.fetch_some();
    if (instruction.operands > 3) {
      sum_of_products(instruction, machine, count);
      continue;
    }
    switch (instruction.op) {
#define INKCAST_CASE(Enum, name, operands)                          \
  case Op::Enum:                                                    \
    elementwise<body::name, operands>(instruction, machine, count); \
    break;
      INKCAST_ELEMENTWISE_OPS(INKCAST_CASE)
#undef INKCAST_CASE
      case Op::Gather:
        read<Op::Gather>(instruction, given, count);
        break;
      default:
        read<Op::Sample>(instruction, given, count);
    }
  }
}

}  // namespace
}  // namespace inkcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace inkcast {

HWY_EXPORT(run);

void execute(std::span<const Instruction> code, const Machine& machine, std::size_t count) {
  HWY_DYNAMIC_DISPATCH(run)(code, machine, count);
}

}  // namespace inkcast
#endif
