from syntaxlab.bench import scaling


def test_the_program_that_the_sentences_benchmark_times_still_runs():
    """It is held as text, so no linter notices when a module that it imports has moved."""
    exec(scaling._SENTENCES.format(count=2), {})
