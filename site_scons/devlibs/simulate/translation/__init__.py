"""Turning the text of a function into the steps that the machine runs."""
