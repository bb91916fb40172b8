"""How many logits a recogniser gives."""

from syntaxlab.tasks.membership.specs import Membership


def count_outputs(task: Membership, tokens: int) -> int:
    """Return 1 for the verdict, plus one for each token and the end for each side loss."""
    side_losses = bool(task.language_model_loss) + bool(task.next_symbol_loss)
    return 1 + side_losses * (tokens + 1)
