"""Models: each maps a padded batch of tokens to logits."""
