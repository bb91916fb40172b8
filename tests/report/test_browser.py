"""The report as a reader meets it in a real browser. One real launch makes the results."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir
from datetime import date, timedelta
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from browser import DESKTOP, PHONE
from factory import TOP, plan_of, publish
from pages import run_syntaxlab
from project import FRAGILE_MODEL

from syntaxlab.jobs import publish as publishing
from syntaxlab.schedule.records import read_jobs
from syntaxlab.store.frozen import read_last_plan
from syntaxlab.store.parquet import read_table, write_table

pytestmark = [pytest.mark.integration, pytest.mark.browser]
SIZES = pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])

#: A source whose name would be a formula in a spreadsheet, and an element in HTML.
SOURCE = "=<u>a&b"
RESULTS = "it's out"
CONFIG = f"""
results: {RESULTS}
seeds: [100, 101]
run: [mine, shaky]
figures: {{losses: "plots.py:losses"}}
studies:
  mine:
    source: ["{SOURCE}.cfg"]
    task: next_token
    model: [lstm, ngram]
    steps: 12
    batch: 16
    max_length: 8
    held_out: 30
    makes: [language_model, training_curves, losses]
    measures: {{language_model: {{own_samples: 0, longer: 0}}}}
  shaky:
    source: dyck1
    model: fragile.py:Fragile
    size: [1, 2]
    steps: 4
    batch: 2
    held_out: 4
    max_seeds: 1
    makes: [length_generalization]
    measures: {{length: {{length: [4, 6], strings: 2}}}}
"""
PLOTS = '''
import matplotlib.pyplot as plt

def losses(language_model):
    """My <u>caption</u>."""
    _, ax = plt.subplots(figsize=(9, 3))
    for (source, model), rows in language_model.groupby(["source", "model"]):
        ax.plot(rows["seed"], rows["kl"], label=f"{source} {model}")
    ax.set(xlabel="Seed", ylabel="KL")
    return ax
'''


def shell(line, folder):
    """Run a command line as a user would, and return its exit status and its output."""
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(TOP / "src")}
    done = subprocess.run(
        ["bash", "-c", line], cwd=folder, env=environment, capture_output=True, text=True
    )
    return done.returncode, done.stdout + done.stderr


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Return a folder in which the workflow has run once, and one of its six runs has failed."""
    folder = tmp_path_factory.mktemp("project")
    files = {
        "my study.yaml": CONFIG,
        f"{SOURCE}.cfg": "S -> '(' S ')' S [0.4] | [0.6]\n",
        "plots.py": PLOTS,
        "fragile.py": FRAGILE_MODEL.replace("no luck", "no <u>luck</u>"),
        "fault1": "raise",
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    status, output = shell("syntaxlab run --configfile 'my study.yaml' --cores 1", folder)
    assert status == 1 and "no <u>luck</u>" in output, output
    return folder


@pytest.fixture(scope="module")
def report(project):
    return project / RESULTS / "report.html"


@pytest.fixture(scope="module")
def partial(project, tmp_path_factory):
    """Return the page of `syntaxlab report` for a copy in which the study `mine` has not begun."""
    copy = shutil.copytree(project, tmp_path_factory.mktemp("partial"), dirs_exist_ok=True)
    root = copy / RESULTS
    for folder in *root.glob("runs/*-lstm-*"), *root.glob("runs/*-ngram-*"):
        shutil.rmtree(folder)
    for name in "measures/language_model", "tables":
        shutil.rmtree(root / name)
    with chdir(copy):
        run_syntaxlab(["report"])
    return root / "report.partial.html"


@pytest.fixture(scope="module")
def replication(project, tmp_path_factory):
    """Return a report with planted verdicts, of which only the 34th is 'not reproduced'."""
    root = shutil.copytree(project / RESULTS, tmp_path_factory.mktemp("claims") / RESULTS)
    table, metadata = read_table(path := root / "tables/claims.parquet")
    claims = table.to_pandas().query("paper == 'wei2026'").reset_index(drop=True)
    claims = claims.assign(study="shaky", verdict="reproduced", figure=None, reason="planted")
    claims.loc[33, ["claim", "verdict"]] = "The one that failed", "not reproduced"
    claims.loc[33, ["null_model", "null_value", "null_holds"]] = "a grid of stripes", 0.67, True
    claims.loc[[1, 2], "verdict"] = "inconclusive"
    claims.loc[[33, 1, 2], "figure"] = "length_generalization", "training_curves", "proto_cky"
    write_table(path, pa.Table.from_pandas(claims), metadata)
    folder = root / read_last_plan(root).folder
    publishing.publish(folder, read_jobs(folder)["report"])
    return root / "report.html"


@SIZES
def test_the_first_screen_says_what_was_run_and_what_came_of_it(chromium, project, report, size):
    chromium.open(report, size)
    names = "h1, header small, .overview dd, .sentence, .best th, .best td"
    shown = chromium.run(f"return all('{names}').filter(isInView).map(text)")
    assert {"mine and shaky", f"{SOURCE} and dyck1", "lstm, ngram and Fragile"} < set(shown)
    assert "100 and 101" in shown
    days = [str(date.today() - timedelta(days=n)) for n in (0, 1)]
    assert f"syntaxlab {version('syntaxlab')}" in shown[1] and any(d in shown[1] for d in days)
    table = pd.read_parquet(project / RESULTS / "tables/language_model.parquet")
    means = table.groupby("model")["kl"].mean().sort_values()
    best, value = means.index[0], f"{means.iloc[0]:.3f}"
    assert any(each.startswith(f"The lowest KL divergence is {value} ({best})") for each in shown)
    assert shown[shown.index(f"{best} best") + 1] == value


def test_a_study_with_no_figure_has_a_result_and_its_own_title(chromium, report, tmp_path):
    plan = plan_of(tmp_path, source="rhm", v=4, m=2, model="ngram", P=32, held_out=8, makes="runs")
    publish(plan, "report")
    chromium.open(plan.root / "report.html")
    loss = pd.read_parquet(plan.root / "tables/runs.parquet")["test_loss"][0]
    assert chromium.texts(".sentence") == [f"The test loss is {loss:.3f} (ngram), with one seed."]
    assert chromium.texts("title") == ["mine: ngram on rhm · syntaxlab"]
    chromium.open(report)
    assert chromium.texts("title")[0].startswith("mine and shaky: lstm, ngram and Fragile on")


@pytest.mark.parametrize("page", ["report", "partial"])
def test_a_failure_shows_its_error_its_log_and_how_to_retry(chromium, project, page, request):
    chromium.open(request.getfixturevalue(page))
    chromium.click(".warning a[href='#failures']")
    parts = "#failures ~ .command, .error, .log, .from-the-end"
    retry, error, log, excerpt = chromium.run(f"return all('{parts}').filter(isInView).map(text)")
    assert error == "RuntimeError: no <u>luck</u>"
    assert "no <u>luck</u>" in (project / log).read_text()
    assert "in fail" in excerpt and excerpt.endswith(error)
    assert "size 1, seed 100" in chromium.texts(".failure")[0]
    assert retry == "syntaxlab run --configfile 'my study.yaml'"
    runs = {"report": "5 trained, 1 failed", "partial": "4 pending, 1 failed, 1 trained"}
    assert chromium.texts(".overview dd")[-1] == runs[page]


def test_every_figure_of_a_partial_report_is_drawn_or_says_why_not(chromium, report, partial):
    chromium.open(report)
    planned = chromium.texts("figure h3")
    chromium.open(partial)
    places = chromium.run("""return Object.fromEntries(all("figure").map(figure => [
        figure.id, figure.querySelector("img")?.naturalWidth ? "drawn" : text(figure)]))""")
    assert list(places) == planned and places.pop("length_generalization") == "drawn"
    assert len(places) == 3 and all("are not done" in each for each in places.values())


def test_each_figure_gives_its_own_numbers_to_read_and_to_download(chromium, project, report):
    chromium.open(report)
    for name in chromium.texts("figure h3"):
        drawn = pd.read_parquet(project / RESULTS / f"figures/{name}.parquet")
        saved = pd.read_csv(chromium.download(f"#{name} .download"), dtype=str)
        assert list(saved) == list(drawn)
        numbers = drawn.select_dtypes("number").astype(float)
        pd.testing.assert_frame_equal(saved[list(numbers)].astype(float), numbers, check_exact=True)
        assert len(chromium.texts(f"#{name} .numbers tbody tr")) == len(drawn) > 0
    table = pd.read_parquet(project / RESULTS / "tables/language_model.parquet")
    chromium.click("#losses .numbers summary")
    cells = chromium.run("return all('#losses tbody td').filter(isInView).map(text)")
    assert cells == [f"{value:.3g}" for value in table["kl"]]


def test_users_text_stays_text_and_the_page_needs_no_other_file(chromium, report):
    chromium.open(report)
    assert chromium.texts("u") == [] and chromium.errors == []
    assert "My <u>caption</u>." in chromium.texts("#losses figcaption")[0]
    assert [url for url in chromium.requests[1:] if not url.startswith("data:")] == []
    saved = pd.read_csv(chromium.download("#losses .download"))
    assert set(saved["series"]) == {f"'{SOURCE} lstm", f"'{SOURCE} ngram"}


@SIZES
def test_claims_name_their_figure_can_be_filtered_and_keep_their_header(
    chromium, replication, size
):
    def verdicts():
        shown = "all('[data-verdict]').filter(row => row.checkVisibility())"
        return chromium.run(f"return {shown}.map(row => text(row.querySelector('.verdict')))")

    chromium.open(replication, size)
    everything = verdicts()
    assert everything[:4] == ["not reproduced", "inconclusive", "inconclusive", "reproduced"]
    tally = f"{len(everything) - 3} are reproduced, 1 is not reproduced and 2 are inconclusive."
    assert chromium.texts(".sentence")[0] == f"Of {len(everything)} claims, {tally}"
    assert chromium.texts("[data-verdict] .figure")[:4] == [
        "Figure length_generalization",
        "Figure training_curves, which is drawn from another study",
        "No figure of this report shows it.",  # it names one that was not made
        "No figure of this report shows it.",
    ]
    assert "a grid of stripes, gives 0.67 and also passes" in chromium.texts(".outcome")[0]
    assert chromium.run("""
        all("[data-verdict]")[30].scrollIntoView({block: "center"});
        await settled();
        return all(".claims thead th").slice(0, 2).every(isInView)""")
    chromium.click(".filter [value='inconclusive']")
    assert verdicts() == ["inconclusive"] * 2
    chromium.click(".filter [value='all']")
    assert verdicts() == everything
    chromium.click("[data-verdict] a")
    assert chromium.run("return isInView(one('#length_generalization h3'))")


def test_on_a_phone_a_rows_label_stays_beside_every_score(chromium, report):
    chromium.open(report, PHONE)
    chromium.click("details:has(> #table-language_model) > summary")
    label, seen = chromium.run("""
        const row = all("#table-language_model tbody tr").at(-1), label = row.cells[0], seen = [];
        for (const cell of all("td", row)) {
            cell.scrollIntoView({block: "center", inline: "end"});
            await settled();
            seen.push(isInView(label) && isInView(cell));
        }
        return [text(label), seen]""")
    assert label == "ngram, seed = 101" and len(seen) > 8 and all(seen)


def test_on_a_phone_every_table_shows_its_first_number_with_no_scrolling(chromium, report):
    chromium.open(report, PHONE)
    hidden = chromium.run("""
        all("details").forEach(each => each.open = true);
        await settled();
        const cells = all("table.data").map(table => table.querySelector("td")).filter(Boolean);
        return cells.filter(cell => cell.getBoundingClientRect().right > innerWidth).map(text)""")
    assert hidden == []
    assert chromium.run("return document.documentElement.scrollWidth") == PHONE[0]


@SIZES
def test_a_figure_that_is_cut_off_says_so(chromium, report, size):
    chromium.open(report, size)
    is_cut, says_so = chromium.run("""
        const image = one("#losses img"), hint = one("#losses .cut-off");
        return [image.getBoundingClientRect().right > innerWidth, hint.checkVisibility()]""")
    assert is_cut == says_so == (size == PHONE)


def test_each_column_has_the_manuals_meaning_at_hand(chromium, report):
    manual = (
        (TOP / "docs/tables.md").read_text(encoding="utf-8").partition("### `language_model`")[2]
    )
    chromium.open(report, PHONE)
    chromium.click("details:has(> #table-language_model) > summary")
    chromium.click("#table-language_model .meanings summary")
    shown = chromium.run("""
        const names = all("#table-language_model dt").filter(name => name.checkVisibility());
        return Object.fromEntries(names.map(name => [text(name), text(name.nextSibling)]))""")
    for column in "low", "high", "illegal":
        assert shown[column] == re.search(rf"\| `{column}` \| (.*) \|", manual)[1].replace("`", "")
    assert chromium.texts("details.table th[title='']") == []


def test_every_printed_command_runs_as_it_stands(chromium, project, report, partial, tmp_path):
    commands = []
    for page in report, partial:
        chromium.open(page)
        commands += chromium.texts(".command")
    copy = shutil.copytree(project, tmp_path / "moved")
    (copy / "fault1").unlink()
    retry, *others = dict.fromkeys(commands)
    status, output = shell(retry, copy)
    assert status == 0, output
    assert set(pd.read_parquet(copy / RESULTS / "tables/runs.parquet")["status"]) == {"trained"}
    assert {line.split()[1] for line in others} == {"run", "export"}
    for line in others:
        if line.startswith("syntaxlab export"):  # in this process, which saves a second for each
            with chdir(copy):
                run_syntaxlab(words := shlex.split(line)[1:])
            table = pd.read_parquet(copy / RESULTS / f"tables/{words[1]}.parquet")
            assert pd.read_csv(copy / words[-1]).shape == table.shape
        else:
            (figure := copy / shlex.split(line)[2]).unlink()
            status, output = shell(line, copy)
            assert status == 0 and figure.exists(), output
