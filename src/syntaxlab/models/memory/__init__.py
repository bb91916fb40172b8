"""What the stack RNN and the tape RNN share: an RNN that controls a differentiable memory.

`controller.py` is the plain PyTorch form, which is the reference and runs on GPUs. `kernel.py` and
`cells.py` are its fast form for CPUs, and `bridge.py` connects them to autograd. In tensor shapes,
w is the width of one cell of the memory.
"""
