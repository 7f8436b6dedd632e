"""Outline layers: add one to a style, as in `styles.toon() + outlines.hull(width=2)`."""

from inkcast.outlines.edges import edges as edges
from inkcast.outlines.hull import hull as hull
from inkcast.outlines.hybrid import hybrid as hybrid
from inkcast.outlines.image import image as image
from inkcast.outlines.stencil import stencil as stencil
from inkcast.outlines.view import view as view
from inkcast.outlines.zbias import zbias as zbias
