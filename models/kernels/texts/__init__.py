"""The kernels that turn texts into vectors."""
