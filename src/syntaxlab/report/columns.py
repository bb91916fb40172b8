"""The meanings of the columns that all tables share, and of the tables that suit any study."""

from syntaxlab.spec.guides import TableGuide, interval

#: The columns that say which run a row comes from, apart from the settings that specs describe.
COORDINATES = {
    "study": "The name of the study in the config.",
    "source": "The grammar, corpus or file that the examples come from.",
    "model": "The name of the model.",
    "task": "What the model is trained to predict.",
    "seed": "The run's random seed, from which its data and its initial weights are drawn.",
    "run": "The run's folder under the results folder. `load_run` opens it.",
    "init_from": "The study or the run that the first weights were taken from.",
    "at": "The training step whose checkpoint was measured. It is empty for the final weights.",
}

_VALIDATION_LOSS = "The cross-entropy on the validation set, in nats."
_OF_RUN = {
    "status": "How the run ended. It is `trained`, `diverged` if its loss was no longer finite, "
    "`failed` if its job did, or `pretrained` for a model that is only measured. In a partial "
    "report, a run that has not ended is `pending`.",
    "validation_loss": "The cross-entropy of the kept weights on the validation set, in nats.",
    "step_kept": "The training step whose weights were kept.",
    "passes": "How many times the training examples were read (the number of epochs).",
    "stopped_by": "Why training ended: `patience` is early stopping, `steps` is the limit on "
    "steps, and `data` means that the examples ran out.",
    "test_loss": "The cross-entropy on the test set, in nats. For `next_token` and "
    "`transduction` it is the mean over tokens, and for other tasks the mean over examples.",
    "test_loss_error": "The standard error of `test_loss`, over the test examples.",
    "test_accuracy": "The share of test examples that the model gets right. For `next_token` it "
    "is the share of tokens that are the model's likeliest prediction, and for `transduction` "
    "it is the exact match.",
    "test_no_verdict": "The number of test examples that were too long for the model, or on "
    "which it gave NaN. They count as wrong.",
    "test_set": "A hash of the test examples. Runs with the same hash had the same examples.",
    "seen_in_training": "The share of test examples that also occur in training.",
    "unknown_share": "The share of test tokens that are outside the vocabulary.",
}
BAYES_LOSS = (
    "The least loss that any model can reach with this context on this grammar, in nats. It is "
    "computed exactly."
)

GUIDES = {
    "runs": TableGuide(
        "Each row is one training run, with its final scores and all of its settings.",
        {
            **_OF_RUN,
            "parameters": "The number of parameters in the model.",
            "steps_taken": "The number of weight updates that were made.",
            "test_examples": "The number of examples in the test set.",
            "unseen_accuracy": "The accuracy of a recogniser or a transducer on the test inputs "
            "that do not occur in training.",
            "seconds": "The time that training and testing took, in seconds.",
            "budget_width": "The width that was chosen to fit `parameter_budget`.",
            "chosen": "Whether the other tables and the figures show this run. It is false for a "
            "run whose setting lost to another under `choose`, by validation loss.",
            "kind": "The built-in model or the class that the model's name stands for.",
            "longest": "The most tokens that a training example can have.",
            "even_lengths": "Whether the training strings were drawn with all lengths equally "
            "likely.",
            "fixed_length": "Whether the length of an output follows from that of its input.",
            "of_one_length": "How many consecutive training inputs have the same length.",
            "resolved_revision": "The commit of a pretrained model on the hub, or a hash of its "
            "folder.",
            "in_order": "Whether every training example was fresh, and was read only once.",
        },
    ),
    "training": TableGuide(
        "Each row is one validation during a run's training. It uses only 200 examples, unless it "
        "decides when to stop or which weights to keep.",
        {
            "step": "The number of weight updates so far.",
            "train_loss": "The mean training loss on the batches since the previous row.",
            "validation_loss": _VALIDATION_LOSS,
            "validation_accuracy": "The share of validation examples that the model gets right, "
            "or of their tokens for `next_token`.",
            "validation_kl": "The KL divergence from the exact next-token distribution to the "
            "model's on validation strings, in nats per token.",
        },
        keys=("step",),
    ),
    "learning_curves": TableGuide(
        "Each row is one run, with its test loss and, if it is known, the Bayes loss.",
        {
            **_OF_RUN,
            "bayes_loss": f"{BAYES_LOSS} It is known for the Random Hierarchy Model.",
            "excess_loss": "`test_loss` minus `bayes_loss`, in nats. On a finite test set it may "
            "be a little below 0.",
        },
    ),
    "fits": TableGuide(
        "Each row is a [power law](figures.md#power-laws), y = c · x^k, that a figure from the "
        "config fits to one of its lines.",
        {
            "figure": "The name of the figure.",
            "x": "The column on the figure's x axis.",
            "y": "The column on the figure's y axis.",
            "panel": "The panel that the line is in.",
            "series": "The line, as the legend names it.",
            "exponent": "The exponent k, from least squares in logarithms over all seeds.",
            **interval("`exponent`", "It comes from a jackknife that leaves out whole seeds."),
            "prefactor": "The factor c.",
            "r_squared": "The share of the variance of log y that the law explains.",
            "seeds": "The number of seeds in the fit.",
            "points": "The number of points in the fit.",
            "left_out": "The number of points that are left out because x or y is not positive.",
        },
        keys=("figure", "panel", "series"),
    ),
}

FIGURE_NUMBERS = TableGuide(
    "Each row is one point that the figure draws. The plotted quantities are named as on the "
    "figure's axes, or as in the table that they come from.",
    {
        "panel": "The panel's number, in reading order.",
        "title": "The panel's title.",
        "source": COORDINATES["source"],
        "series": "The line or the kind of mark, as the legend names it.",
        "seed": "The seed, for a dot that shows one run.",
        "value": "The number that the colour of a heat map's cell stands for.",
        "low": "The lower end of the error bar. In a built-in figure, the bar is a 95% interval.",
        "high": "The upper end of the error bar. In a built-in figure, the bar is a 95% interval.",
        "min": "The least value over seeds, which is the lower edge of the band.",
        "max": "The greatest value over seeds, which is the upper edge of the band.",
        "seeds": "The number of seeds that the point is the mean of.",
        "grammar": "The settings of the grammar that the point belongs to.",
        "draw": "The number of the untrained model that a dot shows.",
        "row_token": "The token at the position of the cell's row.",
        "column_token": "The token at the position of the cell's column.",
        "undertrained": "Whether a run behind the point is marked as undertrained, so that its "
        "loss may be set by its training and not by its data.",
        "seeds_tried": "The number of seeds that test the claim under this reading.",
        "verdict": "The claim's verdict under this reading.",
    },
    keys=("source", "title", "panel", "grammar", "series", "seed", "draw"),
)
MAIN_RESULT = TableGuide(
    "Each row is one model with one choice of settings. Rows are compared only if they have the "
    "same source, task and test examples, and the config gives them the same number of training "
    "examples.",
    {
        "mean": "The mean of the score over seeds. The best of the rows that can be compared is "
        "marked. Its lead counts as larger than the spread over seeds only if it exceeds both "
        "rows' standard deviations, and their 95% t intervals do not overlap.",
        "SD": "The standard deviation of the score over seeds.",
        "seeds": "The number of seeds that have a score. If some have none, because their runs "
        "diverged, failed or have not ended, the planned number is given too. A pretrained model "
        "has no seeds.",
    },
)
