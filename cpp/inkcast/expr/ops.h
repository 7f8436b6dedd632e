#pragma once

#include <cstdint>
#include <string_view>

// Every op, once: X(Enum, name, operands). A new elementwise op is a row here, a body in
// op_bodies-inl.h and a rule in derivative.cpp.

/// Ops that map lanes to lanes.
#define INKCAST_ELEMENTWISE_OPS(X)                                                           \
  X(Copy, copy, 1)                                                                           \
  X(Neg, neg, 1)                                                                             \
  X(Abs, abs, 1)                                                                             \
  X(Sqrt, sqrt, 1)   /* 0 below zero */                                                      \
  X(Rsqrt, rsqrt, 1) /* at most kSharp */                                                    \
  X(Exp, exp, 1)                                                                             \
  X(Log, log, 1) /* of at least the smallest float */                                        \
  X(Sin, sin, 1)                                                                             \
  X(Cos, cos, 1)                                                                             \
  X(Asin, asin, 1) /* clamps to [-1, 1] */                                                   \
  X(Acos, acos, 1)                                                                           \
  X(Floor, floor, 1)                                                                         \
  X(Cell, cell, 1) /* a floor whose jumps are promised not to show, so it is not smoothed */ \
  X(Saturate, saturate, 1)                                                                   \
  X(Add, add, 2)                                                                             \
  X(Sub, sub, 2)                                                                             \
  X(Mul, mul, 2)                                                                             \
  X(Div, div, 2)                                                                             \
  X(Min, min, 2)                                                                             \
  X(Max, max, 2)                                                                             \
  X(Pow, pow, 2) /* 0 for a fractional power of a negative number */                         \
  X(Atan2, atan2, 2)                                                                         \
  X(Step, step, 2)             /* (edge, x): 1 where x >= edge */                            \
  X(Hash, hash, 2)             /* in [0, 1), from the operands' bits */                      \
  X(Linstep, linstep, 3)       /* (a, b, x); a step where a = b */                           \
  X(Smoothstep, smoothstep, 3) /* likewise */                                                \
  X(Cover, cover, 3)           /* (edge, x, slope): a step, widened to 1 / slope */          \
  X(Mix, mix, 3)                                                                             \
  X(Select, select, 3) /* (c, a, b): mix(b, a, c), but the side not taken may be NaN */      \
  X(MulAdd, mul_add, 3)                                                                      \
  X(MulSub, mul_sub, 3)                                                                      \
  X(NegMulAdd, neg_mul_add, 3)

#define INKCAST_OPS(X)                                                                \
  INKCAST_ELEMENTWISE_OPS(X)                                                          \
  /* Leaves. */                                                                       \
  X(Const, const, 0)                                                                  \
  X(Input, input, 0) /* one number a sample, by name and index */                     \
  X(Param, param, 0) /* one number a variant, by name and index */                    \
  /* Reads of a named resource. Each gives four numbers, which Channel picks from. */ \
  X(Gather, gather, 1) /* (row): a table's row; `row` holds an integer's bits */      \
  X(Sample, sample, 3) /* (u, v, width): a texture, filtered over that many texels */ \
  X(Channel, channel, 1)                                                              \
  /* Requests that whoever supplies the inputs must rewrite before a tape is made. */ \
  X(Lookup, lookup, 2) /* (u, v): a Sample as wide as the pixel */                    \
  X(Ddx, ddx, 1)                                                                      \
  X(Ddy, ddy, 1)                                                                      \
  X(PerVertex, per_vertex, 1)                                                         \
  X(SumLights, sum_lights, 1)

namespace inkcast {

enum class Op : std::uint8_t {
#define INKCAST_ENUM(Enum, name, operands) Enum,
  INKCAST_OPS(INKCAST_ENUM)
#undef INKCAST_ENUM
};

struct OpInfo {
  std::string_view name;
  int operands;
};

inline constexpr OpInfo kOps[] = {
#define INKCAST_INFO(Enum, name, operands) {#name, operands},
    INKCAST_OPS(INKCAST_INFO)
#undef INKCAST_INFO
};

constexpr const OpInfo& info(Op op) { return kOps[static_cast<int>(op)]; }
constexpr bool is_elementwise(Op op) { return op < Op::Const; }

/// The largest value of Rsqrt. A Cover with a slope near it is a plain Step, ties included.
constexpr float kSharp = 1e18F;

}  // namespace inkcast
