"""Self-attention over short inputs of one length, for the models `attention` and `encoder`.

Such attention consists of thousands of tiny matrix products, at which PyTorch is slow. So the batch
is kept as the last axis of every tensor here, and one SIMD instruction works on several examples.
"""
