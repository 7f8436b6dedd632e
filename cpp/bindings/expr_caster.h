#pragma once

#include "common.h"
#include "inkcast/expr/expr.h"

/// Wherever C++ wants an Expr, Python may give a number, a tuple or a colour string. Every file
/// that binds a function of Expr must include this.
template <>
class pybind11::detail::type_caster<inkcast::Expr> : public type_caster_base<inkcast::Expr> {
 public:
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  bool load(handle source, bool convert) {
    if (!source.is_none() && type_caster_base::load(source, false)) return true;
    if (!convert) return false;
    if (PyFloat_Check(source.ptr()) || PyLong_Check(source.ptr())) {
      converted_ = source.cast<double>();
    } else {
      const object made = module_::import("inkcast.shading.trace").attr("as_expr")(source);
      converted_ = made.cast<inkcast::Expr>();
    }
    value = &converted_;
    return true;
  }

 private:
  inkcast::Expr converted_;
};
