"""How many logits a recogniser gives."""

from syntaxlab.tasks.membership.specs import Membership


def count_outputs(task: Membership, tokens: int) -> int:
    """Return how many logits a legal/illegal classifier needs for a vocabulary of size `tokens`.

    One logit gives the classification. The task may also have auxiliary losses, for predicting the
    next token and the set of legal next tokens. Each of these adds `tokens` + 1 logits: one per
    token, and one for the end of the string.
    """
    side_losses = bool(task.language_model_loss) + bool(task.next_symbol_loss)
    return 1 + side_losses * (tokens + 1)
