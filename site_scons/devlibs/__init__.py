"""Separate wave32 and wave64 builds of GPU device libraries."""
