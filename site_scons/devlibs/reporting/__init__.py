"""Describing builds to people: `report` and `diff`."""
