"""The parts of plot-scaling."""
