"""Outline layers: add one to a style, as in `styles.toon() + outlines.hull(width=2)`."""

from inkcast.outlines.hull import hull as hull
from inkcast.outlines.image import image as image
from inkcast.outlines.view import view as view
