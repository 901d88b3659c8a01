"""Random configs, broken twins of them, and the loader's verdict on each. It shares no code with the generator."""
