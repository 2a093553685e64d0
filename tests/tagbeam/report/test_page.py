from html.parser import HTMLParser

from hmmcore.evaluation.score import Score
from tagbeam.report.page import render

ATTACK = '"><script>alert(1)</script><img/src=x>{{7*7}}'


class Page(HTMLParser):
    def __init__(self, data):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(data.decode())

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_corpus_text_stays_text_and_the_page_fetches_nothing(cli, tmp_path, model_path):
    gold, report = tmp_path / "<img>.tsv", tmp_path / "new" / "report.html"
    gold.write_text(f"the\tDET\n{ATTACK}\t{ATTACK}\nran\tVERB\n")
    assert str(report) in cli("evaluate", gold, "-m", model_path, "--report", report).stderr
    page = Page(report.read_bytes())
    assert f"the {ATTACK} ran" in page.text
    assert not {"script", "img", "link"} & {tag for tag, _ in page.elements}
    targets = {f"#{each['id']}" for _, each in page.elements if "id" in each}
    assert {each["href"] for tag, each in page.elements if tag == "a"} <= targets


def test_a_report_cannot_replace_a_corpus(cli, sample, model_path, text):
    before = text.read_bytes()
    cli("evaluate", sample / "heldout.pos", "-m", model_path, "--report", text, code=2)
    assert text.read_bytes() == before


def test_the_map_of_many_tags_keeps_every_error():
    confusions = {(f"t{n}", f"t{(n + 1) % 186}"): n + 1 for n in range(186)}
    page = render(Score(confusions), "m", ["gold"]).decode()
    assert "28 of 186 tags" in page
    cells = [line for line in page.splitlines() if line.startswith("<td style")]
    assert sum(int(Page(cell.encode()).text) for cell in cells) == sum(confusions.values())


def test_a_score_with_no_errors_has_a_page():
    assert b"There are no errors" in render(Score({("A", "A"): 1}), "m", ["gold"])


def test_a_page_that_quotes_a_private_text_is_private(cli, tmp_path, model_path):
    gold, report = tmp_path / "gold.pos", tmp_path / "report.html"
    gold.write_text("the/DET secret/DET\n")
    gold.chmod(0o600)
    cli("evaluate", gold, "-m", model_path, "--report", report)
    assert report.stat().st_mode & 0o777 == 0o600
