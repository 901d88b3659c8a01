"""Each module has an `ask`, which runs inside one release of a loader and returns JSON."""
