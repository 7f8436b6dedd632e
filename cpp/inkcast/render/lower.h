#pragma once

#include "inkcast/expr/expr.h"
#include "inkcast/render/surface.h"

namespace inkcast {

/// Turns a shader's graph, over named inputs, into one over raw hits that a Tape can run. It
/// answers the graph's requests (lights, derivatives, lookups) and filters it as the Facts ask.
Expr lower(const Expr& graph, Triangle& triangle);

}  // namespace inkcast
