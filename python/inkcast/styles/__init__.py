"""Surface styles, one file each. docs/gallery.md shows them all."""

from inkcast.shading.layer import lit_by as lit_by
from inkcast.shading.style import per_material as per_material
from inkcast.shading.style import per_object as per_object
from inkcast.styles.anime import anime as anime
from inkcast.styles.blinn_phong import blinn_phong as blinn_phong
from inkcast.styles.gooch import gooch as gooch
from inkcast.styles.halftone import halftone as halftone
from inkcast.styles.hatching import hatching as hatching
from inkcast.styles.lambert import lambert as lambert
from inkcast.styles.matcap import matcap as matcap
from inkcast.styles.mtoon import mtoon as mtoon
from inkcast.styles.own import from_materials as from_materials
from inkcast.styles.own import own_style as own_style
from inkcast.styles.ramp import ramp as ramp
from inkcast.styles.rim_toon import rim_toon as rim_toon
from inkcast.styles.stipple import stipple as stipple
from inkcast.styles.tf2 import tf2 as tf2
from inkcast.styles.toon import toon as toon
from inkcast.styles.two_tone import two_tone as two_tone
from inkcast.styles.unlit import unlit as unlit
from inkcast.styles.xrd import xrd as xrd
from inkcast.styles.xtoon import xtoon as xtoon
