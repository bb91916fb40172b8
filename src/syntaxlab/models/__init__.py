"""The built-in models, each of which maps a padded batch of token numbers to logits.

In tensor shapes, B is the batch size, L or T the number of positions, and d the width. The token
number `vocabulary`, one past the last real token, serves as padding, start token or mask.
"""
