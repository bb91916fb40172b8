import subprocess
import sys

import pytest
from factory import TINY, TOP, plan_of

from syntaxlab.config.document import read_document
from syntaxlab.errors import InputError
from syntaxlab.plan.build import build_plan
from syntaxlab.schedule.packs import manifest, schedule
from syntaxlab.usercode.python_source import deciding_text

STUDY = "studies:\n  a:\n    source: arithmetic\n    model: nca\n"
RHM = "studies:\n  a: {source: rhm, model: cnn, %s}"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("seed: [1]\n" + STUDY, "line 1: seed: unknown key. Did you mean 'seeds'"),
        (STUDY + "    widht: 4", "line 5: studies.a.widht: unknown key. Did you mean 'width'"),
        (STUDY + "    model: nca", "line 5: studies.a.model: the key appears twice"),
        (
            STUDY + "    width: wide",
            "line 5: studies.a.width: got 'wide'; expected a valid integer",
        ),
        (STUDY + "    width: 2.5", "expected a valid integer"),
        (STUDY + "    width: 0", "greater than or equal to 1"),
        (STUDY + "    width: []", "empty"),
        (STUDY + "    width: [4, 04]", "appears twice"),
        (STUDY + "    lr: .nan", "studies.a.lr"),
        (STUDY + "    heads: 2", "line 5: studies.a.heads: no run of study a has this setting"),
        (STUDY + "    makes: [proto_cyk]", "Did you mean 'proto_cky'"),
        (STUDY + "    makes: [attention]", "attention does not apply"),
        (STUDY + "    measures: {length: {lengths: 3}}", "Did you mean 'length'"),
        (STUDY + "    measures: {grids: {at: 5}}", "is not among the run's snapshots"),
        (STUDY + "    choose: lr", "no swept setting 'lr'"),
        (STUDY + "    width: [4", "line 5: not valid YAML"),
        (STUDY + "    width:\xa04\n    lr: 1", "Line 5 has a no-break space"),
        ("device: gpu\n" + STUDY, "line 1: device: got 'gpu'; expected 'auto', 'cpu' or 'cuda'"),
        ("run: [b]\n" + STUDY, "there is no study 'b'"),
        ("- 1", "expected settings"),
        ("studies: [a]", "expected a mapping"),
        ("studies: {a/b: {source: rhm}}", "a name has"),
        ("studies: {a: {source: arithmetc}}", "Did you mean 'arithmetic'"),
        ("studies: {a: {source: dyck1}}", "needs a model"),
        ("studies: {a: {source: dyck1, model: nca, max_length: 1}}", "no string of 1 to 1 tokens"),
        ("studies: {a: {source: dyck1, model: cnn}}", "cnn cannot learn membership"),
        ("studies: {a: {source: pydoc, model: ngram, P: 2^22}}", "P = 4194304 is too large"),
        (RHM % "v: 4, m: 5", r"m = 5 is above v\^\(s-1\) = 4"),
        (RHM % "L: 2, P: 2000", "P = 2000 is too large: the grammar has 1024 sentences"),
        (RHM % "t: 8", "t = 8 is too long"),
        (RHM % "width: 1..1000, steps: 1..1000", "1,000,000 runs, and the limit is 100,000"),
        ("a: &a [*a]", "too large or too deeply nested"),
    ],
    ids=lambda value: value[-24:],
)
def test_bad_configs_name_the_file_the_key_and_the_cause(tmp_path, config, message):
    with pytest.raises(InputError, match=rf"c\.yaml.*{message}"):
        plan_of(tmp_path, config)
    assert not (tmp_path / "results").exists()


def stamps(plan):
    return set(plan.units), {name: each.stamp for name, each in plan.publications.items()}


def test_spelling_and_order_change_nothing(tmp_path):
    plain = RHM % "lr: 0.001, width: [8, 16], steps: 10, decay: false"
    other = RHM % "decay: no, steps: 010, width: 2^3..2^4, lr: 1e-3"
    assert stamps(plan_of(tmp_path, plain)) == stamps(plan_of(tmp_path, other))


def test_studies_share_identical_runs_under_any_name(tmp_path):
    config = (
        STUDY + "  b: {source: arithmetic, model: mine}\nmodels: {mine: {kind: nca, width: 16}}"
    )
    assert [unit.stage for unit in plan_of(tmp_path, config).units.values()].count("train") == 1


def test_a_grammars_comments_are_no_edit_and_its_rules_are(tmp_path):
    units = []
    for text in "S -> 'a' S 'b' |", "# mine\r\nS → 'a' S 'b' | ε", "S -> 'a' S 'c' |":
        (tmp_path / "g.cfg").write_text(text, encoding="utf-8")
        units.append(set(plan_of(tmp_path, **TINY | {"source": "g.cfg"}).units))
    assert units[0] == units[1] != units[2]


def test_only_comments_and_docstrings_are_left_out_of_a_code_hash():
    code = 'def f():\n    x = """a\n\n# b"""\n    return x\n'
    documented = code.replace("():", '():  # note\n    """More\n\n    doc."""')
    assert deciding_text(code) == deciding_text('"""Doc."""\n\n' + documented)
    assert deciding_text(code) != deciding_text(code.replace("a\n\n", "a\n"))
    assert deciding_text(code) != deciding_text(code.replace("# b", "# c"))


def test_jobs_ask_for_more_with_size_and_on_a_retry(tmp_path):
    def job(**study):
        jobs = schedule(plan_of(tmp_path, **TINY | study))
        return next(job for name, job in jobs.items() if name.startswith("train/"))

    small, large = job(), job(width=64, max_length=40, steps=5000, device="cuda", threads=2)
    assert small.minutes(1) < small.minutes(2) < large.minutes(1)
    assert small.memory(1) < large.memory(1) < large.memory(2)
    assert (large.device, large.threads, len(job(steps="1..20").units)) == ("cuda", 2, 20)


@pytest.mark.usefixtures("no_downloads")
@pytest.mark.parametrize(
    "preset", sorted((TOP / "workflow/presets").glob("*.yaml")), ids=lambda path: path.stem
)
def test_every_preset_plans(tmp_path, preset):
    plan = build_plan(read_document([TOP / "config.yaml", preset], {"results": str(tmp_path)}))
    assert any(each.stage == "figure" for each in plan.publications.values())


def test_the_default_falls_back_to_pydoc_and_one_figure_needs_one_run(tmp_path):
    plan = build_plan(read_document([TOP / "config.yaml"], {"results": str(tmp_path)}))
    assert "figures/text_pydoc" in plan.publications
    assert "pydoc" in plan.notes[0]
    work = [
        job.stage
        for name, job in schedule(plan, ["figures/proto_cky"]).items()
        if name not in plan.publications
        for _ in job.units
    ]
    assert work == ["data", "train", "measure"]


def test_a_long_run_makes_its_cheapest_figures_first(tmp_path):
    plan = build_plan(read_document([TOP / "config.yaml"], {"results": str(tmp_path)}))
    jobs = schedule(plan)
    packs = {manifest(name): job for name, job in jobs.items() if name not in plan.publications}
    first, waiting = set(), list(jobs["figures/proto_cky"].after)
    while waiting:
        first.add(name := waiting.pop())
        waiting += packs[name].after
    lowest = min(packs[name].priority for name in first)
    assert sum(job.seconds for job in packs.values() if job.priority >= lowest) < 60
    assert sorted(unit.path for job in packs.values() for unit in job.units) == sorted(plan.units)


def test_the_snakefile_imports_no_torch():
    code = "import sys, syntaxlab.schedule.wiring; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
