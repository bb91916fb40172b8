"""Pretrained models, all in one file because `transformers` is slow to import."""

import http.server
import io
import json
import math
import random
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch
from factory import compute, plan_of, publish
from simulated_gpu import simulated_gpu

import syntaxlab
from syntaxlab.errors import InputError, NotApplicable
from syntaxlab.measures.language_model.figures.in_context import in_context
from syntaxlab.measures.language_model.in_context import ngram_of
from syntaxlab.measures.probing.figures.probes import probes
from syntaxlab.measures.test_sets import tables
from syntaxlab.models.pretrained import network, string_model
from syntaxlab.models.pretrained.loading import load_model
from syntaxlab.models.pretrained.prefix_tree import PrefixTree
from syntaxlab.models.pretrained.string_model import PretrainedOnStrings
from syntaxlab.models.pretrained.subwords import Subwords
from syntaxlab.tasks.examples import Dataset
from syntaxlab.training.pretrained import PretrainedRun

tiny = pytest.importorskip("tiny_pretrained", reason="needs transformers")

SENTENCES = ["cat sleeps", "cat sees cats", "cats that cat sleeps sleeps", "catalogue", "a dog ."]
WORDS = ["cat", "cats", "catalogue", "that", "sleeps", "sees"]


def scorers(style="bytes", **settings):
    """Return our scorer and the plain one, of the same model."""
    words = tiny.tokenizer(style)
    module = tiny.network(vocabulary=len(words), **settings)
    return PretrainedOnStrings(module, Subwords(words)), tiny.Plain(module, words)


@pytest.fixture(scope="module")
def name(tmp_path_factory):
    return tiny.save(tmp_path_factory.mktemp("model"))


@pytest.fixture
def grammar(tmp_path):
    (path := tmp_path / "cats.pcfg").write_text(tiny.GRAMMAR)
    return str(path)


def suite_file(folder, conditions, formula):
    item = [
        {
            "condition_name": condition,
            "regions": [{"region_number": k, "content": r} for k, r in enumerate(regions, 1)],
        }
        for condition, regions in conditions.items()
    ]
    suite = {"predictions": [formula], "items": [{"conditions": item}]}
    (path := folder / "suite.json").write_text(json.dumps(suite))
    return str(path)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("gpt2", {}),
        ("llama", {}),
        ("bloom", {}),  # ALiBi
        ("mistral", {"sliding_window": 3}),
        *(
            pytest.param(kind, changes, marks=pytest.mark.integration)
            for kind, changes in [
                *((kind, {"sliding_window": None}) for kind in sorted(network.TAKE_TREES)),
                ("mamba", {}),
            ]
        ),
    ],
)
def test_a_tree_of_prefixes_gives_the_scores_of_single_sequences(kind, changes, monkeypatch):
    monkeypatch.setattr(network, "TOKENS_AT_ONCE", 14)  # more than the context
    monkeypatch.setattr(network, "COLUMNS_AT_ONCE", 16)
    module, tree, draw = tiny.network(kind, context=10, **changes), PrefixTree(), random.Random(100)
    sequences = [draw.choices([1, 17, 39], k=draw.randint(2, 10)) for _ in range(20)]
    paths, classes = list(map(tree.add, sequences)), [frozenset({2, 20, 39})]
    tree.asked.update(path[-1] for path in paths[::2])
    assert len(tree) < sum(map(len, sequences))
    for method in None, network.by_sequence:
        found = network.predict(module, tree, classes, method)
        for sequence, path in zip(sequences[::2], paths[::2], strict=True):
            logs = module(torch.tensor([sequence])).logits[0].detach().log_softmax(1)
            expected = logs[range(len(path) - 1), sequence[1:]]
            assert found.token[path] == pytest.approx([0, *expected.tolist()], abs=1e-4)
            expected = logs[:, [2, 20, 39]].logsumexp(1).tolist()
            assert found.classes[path, 0] == pytest.approx(expected, abs=1e-4)


def test_each_prefix_is_read_once():
    model, read = scorers()[0], []
    model.module.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: read.append(inputs[0].numel())
    )
    model.text_scores(SENTENCES * 2)
    tokens = list(map(model.subwords.tokens_of, SENTENCES))
    assert sum(read) == len({each[:k] for each in tokens for k in range(len(each))})


@pytest.mark.parametrize("start_token", [True, False])
def test_sentence_scores_equal_those_of_transformers_in_any_batch(name, start_token, monkeypatch):
    lines = [*SENTENCES, "naïve 猫"]
    plain = tiny.Plain.load(name)
    expected = [plain.score(line, start_token=start_token) for line in lines]
    for size in 512, 1:
        monkeypatch.setattr(string_model, "TEXTS_AT_ONCE", size)
        found = syntaxlab.score(name, [*lines, "", " cat \xa0sleeps "], start_token=start_token)
        assert found == pytest.approx([*expected, 0, expected[0]], abs=1e-4)


def test_the_name_of_a_special_token_is_plain_text():
    assert 0 not in scorers()[0].subwords.tokens_of(f"cat {tiny.END}")


@pytest.mark.parametrize("style", ["bytes", "sentencepiece"])
def test_a_word_covers_its_boundary_and_nothing_is_renormalised(style):
    (model, plain), string = scorers(style), ("cats", "sees", "catalogue")
    for context in [], [("cat", "sleeps"), ("cats", "sleeps")]:
        lines = "".join(" ".join(each) + "\n" for each in context)
        ((_, logs),) = model.next_token_log_probabilities([string], [*WORDS, None], None, context)
        expected = [[plain.next_word(string[:k], w, lines) for w in [*WORDS, None]] for k in (0, 3)]
        assert logs[[0, 3]] == pytest.approx(np.array(expected), abs=1e-4)
        assert (np.exp(logs).sum(1) < 1).all()
    expected = [plain.next_word(string[:k], word) for k, word in enumerate([*string, None])]
    (own,) = model.text_scores([" ".join(string)], boundaries=True, end=True)
    assert own == pytest.approx(expected, abs=1e-4)
    assert model.token_log_probabilities([string])[0].sum() == pytest.approx(sum(expected))


def test_with_a_token_for_each_word_the_distribution_is_the_softmax():
    model, plain = scorers("words")
    found = model.next_token_log_probabilities([("cat",)], [*WORDS, None], None, [("cats",)])
    ids = plain.tokenizer.convert_tokens_to_ids([tiny.END, "cats", tiny.END, "cat", *WORDS])
    logs = model.module(torch.tensor([ids[:4]])).logits[0, 2:].detach().log_softmax(1)
    assert next(found)[1] == pytest.approx(logs[:, [*ids[4:], 0]].numpy(), abs=1e-4)
    with pytest.raises(NotApplicable, match="cannot tell"):
        next(model.next_token_log_probabilities([("cat",)], ["cat", "zebra"]))


def test_a_token_across_two_words_is_charged_once_and_gives_them_no_probability():
    (model, plain), text = scorers("across words"), "cats that cat sleeps"
    assert any(" " in piece.strip() for piece in plain.tokenizer.tokenize(text))
    (logs,) = model.text_scores([text])
    assert len(logs) == 4 and logs.sum() == pytest.approx(plain.score(text), abs=1e-4)
    with pytest.raises(NotApplicable, match="does not begin a token at each word"):
        model.text_scores([text], boundaries=True)


def test_states_are_those_of_each_words_last_token():
    model, plain = scorers()
    states = model.states([("catalogue", "sleeps"), ("cat",)])
    ids = torch.tensor([[0, *plain.tokenizer("catalogue").input_ids]])
    expected = model.module(ids, output_hidden_states=True).hidden_states[1][0, -1].detach()
    assert ids.shape[1] > 2 and list(states) == ["layer 1", "layer 2"]
    assert states["layer 1"][0][0] == pytest.approx(expected.numpy(), abs=1e-4)


def test_a_study_of_tests_needs_no_source_and_has_one_run_with_no_weights(name, tmp_path):
    plain = tiny.Plain.load(name)
    bits = (plain.score("cats") - plain.score("cats that catalogue")) / math.log(2)
    regions = {"a": ["", "cats", "", "that catalogue", "sleeps"], "b": ["cat", "", "", "", "sees"]}
    suite = suite_file(tmp_path, regions, f"(4;%a%) + (3;%a%) + (1;%a%) + (2;%b%) = {bits}")
    (tmp_path / "pairs.csv").write_text(
        "good,bad\ncat sleeps,cats sleeps\n" + "dog " * 300 + ",a\n"
    )
    study = {"model": name, "seeds": [100, 101], "tests": [suite, "pairs.csv"]}
    results = compute(plan := plan_of(tmp_path, **study))
    assert list(results.runs["status"]) == ["pretrained"]
    assert sum(path.stat().st_size for path in plan.root.glob("runs/*/*")) < 20_000
    items = tables.items(results).set_index(["test", "item"])
    assert items.loc[("suite", 0), "correct"]
    scores = items.loc[("pairs", 0), ["score", "bad_score"]].tolist()
    assert scores == pytest.approx([plain.score("cat sleeps"), plain.score("cats sleeps")])
    assert items["no_verdict"].tolist() == [False, False, True]
    assert items["seen_in_training"].isna().all()
    assert plan_of(tmp_path, **study | {"seeds": 7}).units.keys() == plan.units.keys()
    with pytest.raises(InputError, match="holds no weights"):
        syntaxlab.load_run(plan.root / results.runs["run"][0])


@pytest.fixture(scope="module")
def mixed(name, tmp_path_factory):
    """A finished study of a pretrained model and a trained one, with every measure."""
    (folder := tmp_path_factory.mktemp("mixed")).joinpath("cats.pcfg").write_text(tiny.GRAMMAR)
    measures = {
        "language_model": {"own_samples": 0, "longer": 0},
        "minimal_pairs": {"members": 20, "pairs": 2},
        "probes": {"strings": 8},
        "in_context": {"strings": 3, "context_sentences": [0, 2, 200]},
    }
    study = {"source": "cats.pcfg", "task": "next_token", "max_length": 8, "held_out": 4}
    study |= {"model": [name, "ngram"], "P": [20, 30], "seeds": 100, "measures": measures}
    plan = plan_of(folder, **study, tests={"own": {"held_out": 2}}, makes=list(measures))
    return SimpleNamespace(plan=plan, results=compute(plan), grammar=folder / "cats.pcfg")


def test_the_kl_from_a_grammar_is_that_of_brute_force(mixed, name):
    plain, truth = tiny.Plain.load(name), syntaxlab.load_grammar(mixed.grammar)

    def mean_kl(strings, max_length):
        prefixes = [string[:k] for string in strings for k in range(len(string) + 1)]
        return sum(
            p * (math.log(p) - plain.next_word(prefix, word))
            for prefix in prefixes
            for word, p in truth.next_token(prefix, max_length).items()
        ) / len(prefixes)

    rows = mixed.results["language_model"].query("by == 'all'")
    assert rows[["model", "P"]].values.tolist() == [[name, 0], ["ngram", 20], ["ngram", 30]]
    assert rows["entropy"].nunique() == 1  # every model has the same test strings
    data = Dataset.read(next(mixed.plan.root.glob("data/*-P20-*/examples.parquet")))
    strings = [[data.vocabulary[k] for k in each] for each in data.splits["test"].strings()]
    assert rows["kl"].iloc[0] == pytest.approx(mean_kl(strings, 8), abs=1e-4)
    item = mixed.results["tests"].iloc[0]
    assert item["kl"] == pytest.approx(mean_kl([item["text"].split()], None), abs=1e-4)
    assert item["score"] == pytest.approx(plain.score(item["text"]), abs=1e-4)


def test_a_context_that_is_too_long_is_counted_and_not_cut(mixed):
    rows = mixed.results["in_context"].set_index("context_sentences")
    assert rows["no_verdict"].to_dict() == {0: 0, 2: 0, 200: 3}
    assert rows["kl"].isna().tolist() == [False, False, True]
    assert rows["entropy"].nunique() == 1 and rows["kl"][0] != rows["kl"][2]
    assert rows["ngram_kl"][0] == pytest.approx(math.log(len(WORDS) + 1) - rows["entropy"][0])
    assert rows["ngram_kl"][200] < rows["ngram_kl"][0] / 2
    assert "left out" in in_context(mixed.results).caption


def test_the_ngram_of_a_context_is_kneser_neys():
    (logs,) = ngram_of([(0, 1), (0, 0)], ("a", "b"), 2).token_log_probabilities([("a",)])
    lower = (2 - 0.75) / 5 + 0.75 * 3 / 5 / 3  # `a` ends 2 of the 5 distinct bigrams
    assert math.exp(logs[0]) == pytest.approx((2 - 0.75) / 2 + 0.75 / 2 * lower)


def test_probes_have_the_same_architecture_with_fresh_weights_as_a_control(mixed):
    rows = mixed.results["probes"]
    assert set(rows["layer"]) == {"layer 1", "layer 2"} and rows["untrained"].notna().all()
    run = PretrainedRun(mixed.plan.root / rows["run"][0], {})
    ours, fresh, again = (
        each.get_input_embeddings().weight for each in (run.model, *map(run.untrained, (1, 1)))
    )
    assert ours.shape == fresh.shape and fresh.equal(again) and not ours.equal(fresh)
    assert mixed.results["minimal_pairs"]["model"].nunique() == 2


@pytest.mark.integration
def test_a_deep_model_has_every_table_and_figure(grammar, tmp_path):
    name = tiny.save(tmp_path / "deep", num_hidden_layers=7)
    measures = {"in_context": {"strings": 2}, "probes": {"strings": 8}, "brackets": {"strings": 20}}
    measures["minimal_pairs"] = {"members": 20}
    study = {"source": grammar, "task": "next_token", "held_out": 8, "steps": 2, "P": [16, 32]}
    plan = plan_of(tmp_path, **study, model=[name, "lstm"], measures=measures, tests={"own": {}})
    assert 'id="failures"' not in publish(plan, "report")
    assert len(list(plan.root.glob("figures/mine/*.png"))) >= 7
    assert probes(compute(plan)).figure.get_figwidth() < 12


def test_a_file_of_sentences_keeps_its_rare_words(name, tmp_path):
    lines = [f"cat sees w{k}" for k in range(30)]
    (tmp_path / "lines.txt").write_text("\n".join(lines))
    study = {"source": "lines.txt", "read_as": "sentences", "makes": "language_model"}
    row = compute(plan := plan_of(tmp_path, **study, model=name))["language_model"].iloc[0]
    stored = pd.read_parquet(next(plan.root.glob("inputs/*/*"))).query("split == 'test'")
    plain = tiny.Plain.load(name)
    total = sum(plain.score(" ".join(tokens), plain.ends) for tokens in stored["tokens"])
    assert row["loss"] == pytest.approx(-total / row["tokens"])


def test_with_no_start_token_there_is_no_loss(name, grammar, tmp_path):
    study = {"source": grammar, "held_out": 2, "makes": "language_model", "tests": {"own": {}}}
    results = compute(plan_of(tmp_path, **study, model=name, start_token=False))
    assert "first word has no probability" in results.skipped()[0]["reason"]
    assert results["tests"]["loss"].isna().all() and results["tests"]["score"].notna().all()


def test_it_mixes_no_devices(name, grammar, tmp_path):
    study = {"source": grammar, "held_out": 2, "device": "cuda", "model": name}
    measures = {"probes": {"strings": 4}, "in_context": {"strings": 1, "context_sentences": 1}}
    study |= {"makes": ["language_model", *measures], "measures": measures}
    with simulated_gpu():
        assert compute(plan_of(tmp_path, **study))["language_model"]["kl"].notna().all()


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_cuda_gives_the_sentence_scores_of_transformers_on_the_cpu(name):
    expected = list(map(tiny.Plain.load(name).score, SENTENCES))
    assert syntaxlab.score(name, SENTENCES, device="cuda") == pytest.approx(expected, abs=1e-4)


def test_a_folders_content_is_in_the_hash_and_its_name_is_not(name, grammar, tmp_path):
    def plan(model):
        return plan_of(tmp_path, model=model, source=grammar, makes="runs")

    shutil.copytree(name.removeprefix("hf:"), tmp_path / "copy")
    (original,), (copy,) = plan(name).units.values(), plan("hf:copy").units.values()
    assert original.key == copy.key
    tiny.save(tmp_path / "copy", seed=101)
    assert copy.path not in plan("hf:copy").units
    with pytest.raises(InputError, match="changed since the plan"):
        load_model(copy.settings["model"]["settings"])


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Return an empty cache for the hub's client, which is kept offline."""
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return tmp_path / "cache"


def test_revisions_are_swept_and_need_no_network_once_they_are_cached(cache, tmp_path):
    (refs := cache / "models--lab--tiny/refs").mkdir(parents=True)
    (tmp_path / "lines.txt").write_text("cat sleeps")
    commits, expected = {"step1": "a" * 40, "step2": "b" * 40}, []
    for seed, (revision, commit) in enumerate(commits.items(), 100):
        (refs / revision).write_text(commit)
        saved = tiny.save(refs.parent / "snapshots" / commit, seed=seed)
        expected.append(tiny.Plain.load(saved).score("cat sleeps"))
    study = {"model": "hf:lab/tiny", "revision": list(commits), "tests": "lines.txt"}
    results = compute(plan := plan_of(tmp_path, **study))
    assert dict(results.runs[["revision", "resolved_revision"]].values) == commits
    assert results["tests"]["score"].tolist() == pytest.approx(expected)
    (refs / "step2").write_text(commits["step1"])
    assert plan_of(tmp_path, **study).units.keys() < plan.units.keys()
    with pytest.raises(InputError, match="hf:lab/other: the hub cannot be reached"):
        plan_of(tmp_path, **study | {"model": "hf:lab/other"})


@pytest.mark.parametrize(
    ("status", "code", "message"),
    [(401, "RepoNotFound", "no such public model"), (404, "RevisionNotFound", "no revision")],
)
def test_what_the_hub_lacks_is_named(cache, monkeypatch, status, code, message):
    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(status)
            self.send_header("X-Error-Code", code)
            self.end_headers()

    with http.server.HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        try:
            with pytest.raises(InputError, match=message):
                syntaxlab.score("hf:lab/absent", "cat")
        finally:
            server.shutdown()


@pytest.mark.parametrize(
    ("config", "removed", "message"),
    [
        ({"model_type": "bert", "architectures": ["BertForMaskedLM"]}, "", "masked language model"),
        ({"architectures": ["GPT2ForSequenceClassification"]}, "", "not a causal language model"),
        ({"model_type": "own", "auto_map": {"AutoConfig": "own.Own"}}, "", "never runs"),
        ({"attn_implementation": "lab/kernel"}, "", "never runs"),
        ({}, "model.*", "no weights"),
        ({}, "tokenizer*", "tokenizer"),
        ({}, "config.json", "not a folder with a config.json"),
    ],
)
def test_an_unusable_folder_is_refused_in_planning(name, tmp_path, config, removed, message):
    folder = shutil.copytree(name.removeprefix("hf:"), tmp_path / "model")
    stored = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(stored | config))
    for path in folder.glob(removed or "none"):
        path.unlink()
    with pytest.raises(InputError, match=f"c.yaml.*hf:model: .*{message}"):
        plan_of(tmp_path, model="hf:model", source="anbn")


def test_weights_that_are_missing_are_not_made_up(name, tmp_path):
    folder = shutil.copytree(name.removeprefix("hf:"), tmp_path / "model")
    stored = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(stored | {"n_layer": 3}))
    with pytest.raises(InputError, match="lack the weights"):
        syntaxlab.score(f"hf:{folder}", "cat")


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({}, "needs tests or a source"),
        ({"source": "anbn", "task": "membership"}, "its task is next_token"),
        ({"source": "anbn", "revision": "v1"}, "a folder has no revisions"),
        ({"source": "anbn", "steps": 10}, "no run of study mine has this setting"),
        ({"tests": {"deep": {"depth": 2}}}, "needs a file or a grammar"),
        ({"source": "pydoc", "makes": "language_model"}, "does not apply"),
    ],
)
def test_an_impossible_study_is_refused(name, tmp_path, study, message):
    with pytest.raises(InputError, match=message):
        plan_of(tmp_path, **study, model=name)


def test_the_command_prints_sentences_or_words(name, command, tmp_path, caplog):
    (path := tmp_path / "lines.txt").write_text("cats sleeps\n" + "dog " * 300)
    plain = tiny.Plain.load(name)
    status, output, _ = command("score", name, path)
    assert status == 0 and "1 of 2 sentences have no score" in caplog.text
    expected = pytest.approx([plain.score("cats sleeps"), math.nan], nan_ok=True)
    assert list(map(float, output.split())) == expected
    table = pd.read_csv(io.StringIO(command("score", name, path, "--words", "--end")[1]))
    expected = [plain.next_word(["cats"], "sleeps"), plain.next_word(["cats", "sleeps"], None)]
    assert (-table["surprisal"][1:3]).tolist() == pytest.approx(expected)
    assert table.query("sentence == 2")["surprisal"].isna().all()
