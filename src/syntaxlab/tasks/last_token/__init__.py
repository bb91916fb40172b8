"""The task `last_token`: a model predicts one token from the t tokens before it."""
