"""The tables that training writes beside a run's weights."""

from syntaxlab.store.schema import schema

#: The values of `status` for a run whose job is done.
FINISHED = "trained", "diverged", "pretrained"
LOG = schema(
    "step:int train_loss:float validation_loss:float validation_accuracy:float validation_kl:float"
)
SUMMARY = schema(
    "status:str parameters:int steps_taken:int step_kept:int validation_loss:float "
    "test_loss:float test_loss_error:float test_accuracy:float test_examples:int seconds:float "
    "test_no_verdict:int test_set:str budget_width:int passes:float stopped_by:str "
    "seen_in_training:float unseen_accuracy:float unknown_share:float"
)
