"""Models as the tools of the field write them."""
