"""The two sides of compare_sampling.py."""
