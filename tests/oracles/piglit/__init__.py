"""Reads piglit's OpenCL program tests, which carry their own inputs and answers."""
