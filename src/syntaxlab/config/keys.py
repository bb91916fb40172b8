"""The config's keys that belong to no source, task, model or measure."""

from typing import Annotated, Literal

from pydantic import Field

from syntaxlab.spec.settings import Count, Seed, Spec, Step, Text, setting

Device = Literal["auto", "cpu", "cuda"]
Threads = Annotated[int, Field(ge=1, le=256)]


class TopLevel(Spec):
    """The settings at the top level of a config."""

    seeds: Annotated[Seed, setting("The random seeds. Each run is repeated with each seed.")] = 0
    device: Annotated[
        Device,
        setting(
            "Where to compute: `cpu`, `cuda` or `auto`. With `auto`, a job uses a GPU if it finds "
            "one, except that an NCA uses its fast CPU kernel."
        ),
    ] = "auto"
    threads: Annotated[
        Threads,
        setting("The threads for each run, whatever `--cores` is. The NCA kernel uses one."),
    ] = 1
    runs_per_gpu: Annotated[
        Count, setting("The most small runs that may [share one GPU](cluster.md#gpus) at a time")
    ] = 4
    max_hours: Annotated[
        float, setting("The most hours that a job [asks for](cluster.md#what-jobs-ask-for)", gt=0)
    ] = 24
    results: Annotated[Text, setting("The results folder")] = "results"
    run: Annotated[Text, setting("The names of the studies to run, or `all`")] = "all"
    pin_code: Annotated[
        bool,
        setting("Whether to [keep results](cluster.md#what-runs-again) after the code is edited"),
    ] = False
    figure_width: Annotated[
        Annotated[float, Field(ge=2, le=40)] | None,
        setting(
            "The exact [width of every figure](figures.md#the-width), in inches. By default, each "
            "figure is as wide as its panels need."
        ),
    ] = None
    style: Annotated[
        Text | None, setting("A Matplotlib [style file](figures.md#your-own-style) for all figures")
    ] = None


class OfStudy(Spec):
    """The config keys that set up a study (a named experiment), such as its models and seeds.

    The settings for training and for measurements are declared elsewhere.
    """

    source: Text
    read_as: Literal["grammar", "text", "sentences", "labelled", "pairs"]
    model: Text
    init_from: Text | None
    seeds: Seed
    max_seeds: Count
    device: Device
    threads: Threads
    makes: Text
    choose: Text


class OfEntry(Spec):
    """The config key `kind`, which selects the code for a named model, measurement or figure."""

    kind: Text


class OfPlot(Spec):
    """The config keys of a figure that draws one column of a table against another."""

    table: Annotated[Text, setting("The table to draw. By default it is `runs`.")]
    x: Annotated[Text, setting("The column along the x axis, such as a swept setting")]
    y: Annotated[Text, setting("The column along the y axis, such as a score")]
    hue: Annotated[Text, setting("A column whose values each get their own line")]
    panel: Annotated[Text, setting("A column whose values each get their own panel")]
    fit: Annotated[
        Literal["power_law"],
        setting("A law to fit to each line. Its exponent goes in the table `fits`."),
    ]


class OfTest(Spec):
    """The config keys that say where a test set's strings come from, and how deeply they nest.

    They belong to an entry under `tests` in a study (a named experiment).
    """

    source: Annotated[
        Text,
        setting("A file, a pattern of files or a built-in source. By default it is the study's."),
    ]
    read_as: Annotated[
        Literal["grammar", "text", "sentences", "labelled", "pairs"],
        setting("What the test's file holds, whatever its ending"),
    ]
    depth: Annotated[
        int, setting("The depth of every string. A list gives a test for each.", ge=0, le=64)
    ]


class OfRunMeasure(Spec):
    """The config key `at`, which every measurement of a trained model accepts.

    It selects the training step whose checkpoint is measured.
    """

    at: Step | None
