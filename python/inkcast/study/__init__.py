"""Many pictures at once: sweeps, their figures, measurements and stores."""
