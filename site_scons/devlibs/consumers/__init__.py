"""What other toolchains need in order to use the variants unchanged."""
