"""Generates random OpenCL programs whose results are fully defined, and runs them on the host."""
