"""The SIMD vectors and the matrix product from which the compiled kernels are built."""
