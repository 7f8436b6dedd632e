"""Effects: layers that change the whole picture, after surfaces and outlines, in their order."""

from inkcast.effects.color import exposure as exposure
from inkcast.effects.color import grade as grade
from inkcast.effects.color import tone_map as tone_map
from inkcast.effects.filters import bloom as bloom
from inkcast.effects.filters import kuwahara as kuwahara
from inkcast.effects.page import paper as paper
from inkcast.effects.page import vignette as vignette
