"""Real releases write tiny folders and read them."""
