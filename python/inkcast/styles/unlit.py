from inkcast.shading.inputs import Inputs
from inkcast.shading.layer import shader
from inkcast.sl import Expr
from inkcast.styles.common import COLOR, albedo


@shader
def unlit(s: Inputs, *, color: Expr | None = COLOR) -> Expr:
    """Flat colour: what goes in comes out. Lights, shadows and emission have no effect.

    out = k_d
    """
    return albedo(s, color)
