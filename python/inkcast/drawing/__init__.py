"""Line drawings: strokes as data, pens, and raster, SVG and PDF output."""
