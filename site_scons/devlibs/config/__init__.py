"""variants.yaml and library.yaml."""
