"""The task `next_token`: a causal language model predicts every token of a string."""
