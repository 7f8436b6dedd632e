from inkcast._core import expr as expr
from inkcast._core import render as render
from inkcast._core import scene as scene
