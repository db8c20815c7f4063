"""The kernels behind the search of a collection."""
