"""Surface styles, one file each. docs/gallery.md shows them all."""

from inkcast.shading.layer import lit_by as lit_by
from inkcast.shading.style import per_material as per_material
from inkcast.shading.style import per_object as per_object
from inkcast.styles.blinn_phong import blinn_phong as blinn_phong
from inkcast.styles.gooch import gooch as gooch
from inkcast.styles.lambert import lambert as lambert
from inkcast.styles.own import own_style as own_style
from inkcast.styles.ramp import ramp as ramp
from inkcast.styles.toon import toon as toon
from inkcast.styles.two_tone import two_tone as two_tone
from inkcast.styles.unlit import unlit as unlit
