"""What the pages point to exists, and each page and option can be found."""

import re
from pathlib import Path

import click
import pytest

from tagbeam.cli import main

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/*.md"))


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def local_links(page):
    links = re.findall(r"\]\(([^)\s]+)\)", prose(page))
    return [link for link in links if "://" not in link]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def options_of(command):
    yield from (param.opts for param in command.params if isinstance(param, click.Option))
    for subcommand in getattr(command, "commands", {}).values():
        yield from options_of(subcommand)


@pytest.mark.parametrize("page", [README, *DOCS], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for link in local_links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_source_files_that_are_named_exist(page):
    folders = ("hmmcore", "pipelines", "benchmarks", "examples", "deploy", "tests")
    files = [path.as_posix() for folder in folders for path in (ROOT / folder).rglob("*.py")]
    for name in re.findall(r"`([\w/]+\.py)`", prose(page)):
        assert any(file.endswith(f"/{name}") for file in files), name


def test_the_readme_lists_every_page():
    assert set(DOCS) <= {ROOT / link for link in local_links(README)}


def test_every_option_is_documented():
    text = "".join(page.read_text("utf-8") for page in DOCS)
    named = set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text))
    assert [names for names in options_of(main) if named.isdisjoint(names)] == []
