"""How many logits a recogniser gives."""

from syntaxlab.tasks.membership.specs import Membership


def count_outputs(task: Membership, tokens: int) -> int:
    """Return how many logits a recogniser needs for a vocabulary of size `tokens`.

    One logit says legal or illegal. Each auxiliary loss of the task adds one for each token, and
    one for the end of the string.
    """
    side_losses = bool(task.language_model_loss) + bool(task.next_symbol_loss)
    return 1 + side_losses * (tokens + 1)
