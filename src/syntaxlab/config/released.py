"""Names as format 1 had them. A user's model, measure or argument wins over any newer name.

Never add to these: that would change the meaning of configs that work today.
"""

#: A user's model that has an argument of such a name shares that setting with the rest of the run.
RUN_KEYS = frozenset(
    """
    L P average batch clip curriculum decay deep expansion grammar_seed heads held_out kernel
    layers lr m max_depth max_length n_c near nesting optimizer patience positions rollout
    rollout_per s sample_seed select sentence_length snapshots steps t task v warmup weight_decay
    weight_seed whiten width zipf zipf_level
    """.split()  # noqa: SIM905
)
#: Measures, tables and figures. A user's measure may not have such a name.
PRODUCTS = frozenset(
    """
    alignment alignment_controls attention bayes_floor cky_alignment claims cnn_first_step
    cnn_learning_curves cnn_second_step collapses context_first_step correlation_decay correlations
    depth depth_generalization depth_strings findings grammar_grids grids intervention_strings
    interventions languages learning_curves length length_generalization length_strings locality
    log loss_steps near_miss_strings near_misses proto_cky proto_cky_formation regular_controls
    rhm_correlations rhm_learning_curves rhm_sensitivity rhm_theory robustness runs
    sample_complexity sensitivity shortcuts summary text text_correlations token_correlations
    tradeoff training training_curves transformer_depth transformer_length tree_alignment variance
    """.split()  # noqa: SIM905
)
