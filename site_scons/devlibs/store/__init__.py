"""Built and installed variants on disk: finding them, reading them and replacing them."""
