import random
import re
from html.parser import HTMLParser
from itertools import combinations
from xml.etree import ElementTree

import pytest
from report_samples import HOSTILE, hostile_leak, leak, picture, report_of, warning

from leaklint.diagram.layout import arrange
from leaklint.diagram.notations import dot, mermaid
from leaklint.diagram.picture import Edge, Picture, Vertex
from leaklint.diagram.svg import html_figure, svg
from leaklint.findings import Assumption, Judgement
from leaklint.report import html_page
from leaklint.run.result import by_split


class Markup(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_mermaid_marks_the_leak_and_names_the_sides():
    lines = [line.strip() for line in mermaid(picture())[0].splitlines()]
    assert lines[0] == "flowchart TD"
    assert 'n1["scaler.fit_transform(X)<br/>leak LK001 - line 2"]:::leak' in lines
    assert {"n1 ==> n2", 'n2 ==>|"training"| n3', 'n2 -.->|"held-out"| n4'} <= set(lines)


def chain(boxes, label="a"):
    """Its last box leaks."""
    nodes = [Vertex(kind="learn", label=label, span=leak()) for _ in range(boxes - 1)]
    nodes.append(Vertex(kind="learn", label=label, span=leak(), leaks=("LK001",)))
    return Picture("train.py", tuple(nodes), tuple(Edge(n, n + 1) for n in range(boxes - 1)))


def test_mermaid_gets_500_edges_and_no_more():
    assert mermaid(chain(501))[1] == ""
    text, note = mermaid(chain(600))
    assert text.count("-->") == 500
    assert note.startswith("99 of 600 boxes and 99 of 599 arrows are left out")
    assert note in text
    assert "leak LK001" in text


@pytest.mark.parametrize("label", ["[" * 38, "\U00020000" * 38], ids=["escaped", "astral"])
def test_mermaid_gets_50000_characters_as_javascript_counts_them(label):
    text, note = mermaid(chain(400, label))
    assert 49_500 < len(text.encode("utf-16-le")) / 2 <= 50_000
    assert "left out" in note
    assert "leak LK001" in text


def test_dot_marks_the_leak_and_names_the_sides():
    text = dot(picture())
    assert 'n1 [label="scaler.fit_transform(X)\\nleak LK001 - line 2"' in text
    assert 'n2 -> n4 [label="held-out", style=dashed' in text


@pytest.mark.parametrize("label", [HOSTILE[:40], HOSTILE[30:70], HOSTILE[-40:], '"]; %%{a}%% `b`'])
def test_a_label_cannot_leave_its_quotes(label):
    drawn = picture(label)
    assert re.search(r'^    n1\["[\w .,()=#;-]+<br/>[\w -]+"\]:::leak$', mermaid(drawn)[0], re.M)
    assert re.search(r'^    n1 \[label="(?:[^"\\\n]|\\["\\n])*", shape=box', dot(drawn), re.M)
    tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(svg(drawn)).iter()}
    assert tags == {"svg", "g", "title", "path", "rect", "text"}


def test_an_empty_picture_can_be_drawn():
    assert len(ElementTree.fromstring(svg(Picture("a.py")))) == 0


@pytest.mark.parametrize("seed", range(10))
def test_boxes_never_overlap_and_edges_lead_down(seed):
    chance = random.Random(seed)
    widths = [chance.uniform(60, 300) for _ in range(25)]
    edges = chance.sample(list(combinations(range(25), 2)), 35)
    layout = arrange(widths, edges)
    slots = {*layout.nodes, *(slot for route in layout.routes for slot in route)}
    for one, other in combinations(slots, 2):
        assert one.layer != other.layer or abs(one.x - other.x) > (one.width + other.width) / 2
    for (source, target), route in zip(edges, layout.routes, strict=True):
        top, bottom = layout.nodes[source].layer, layout.nodes[target].layer
        assert top < bottom
        assert [slot.layer for slot in route] == list(range(top, bottom + 1))


def test_the_layout_undoes_a_needless_crossing():
    a, b, c, d = arrange([80] * 4, [(0, 3), (1, 2)]).nodes
    assert (a.x < b.x) == (d.x < c.x)


def test_the_page_holds_findings_source_and_picture_and_needs_nothing_else():
    report = report_of(leak(), warning(path="b.py"))
    text = html_page.render(report, {"train.py": html_figure(picture())})
    page = Markup(text)
    assert (page.tags.count("article"), page.tags.count("svg")) == (2, 1)
    for words in ("X = scaler.fit_transform(X)", "held out here", "Split X first.", "model.py"):
        assert words in page.text
    ids = {f"#{value}" for name, value in page.attributes if name == "id"}
    assert {value for name, value in page.attributes if name in ("href", "src")} <= ids
    assert not re.search(r"url\(|@import|<script|<link", text)


def test_the_page_starts_with_the_files_that_have_errors():
    report = report_of(warning(path="a.py"), warning(path="b.py"), leak("b.py"))
    page = html_page.render(report, {})
    order = re.findall(r'<h2>(\w\.py)|<article class="(\w+)', page)
    assert list(map("".join, order)) == ["b.py", "error", "warning", "a.py", "warning"]


def splits(name="cut"):
    here, there = ("a.py", 0, 5, 1), ("b.ipynb", 2, 7, 1)
    return by_split(
        [
            Judgement(here, name),
            Judgement(there, name, ("c.py", 0, 3, 1), name, "not traced", name),
        ]
    )


def test_the_page_shows_assumptions_and_what_was_seen():
    guess = Assumption("disjoint", "They share no row.")
    text = Markup(html_page.render(report_of(leak(assumptions=(guess,)), splits=splits()), {})).text
    assert "Assumed disjoint They share no row.Remedy Split X first." in text
    assert (
        "b.ipynb 1 split 1 not tracedcut cell 2, line 7not traced cut c.py, line 3 (cut)"
        "a.py 1 split cut line 5nothing that is learned reaches it"
    ) in text


def test_a_wide_picture_takes_the_whole_page():
    side_by_side = Picture("a.py", chain(10).nodes)
    assert 'class="wide"' in html_figure(side_by_side)
    assert 'class="narrow"' in html_figure(chain(10))


def test_users_text_adds_no_markup_to_the_page():
    def markup(finding, label):
        page = html_page.render(
            report_of(finding, faults=[label], splits=splits(label)),
            {finding.path: html_figure(picture(label))},
        )
        return Markup(page)

    harmless, hostile = markup(leak(remedy="a"), "a"), markup(hostile_leak(), HOSTILE)
    assert hostile.tags == harmless.tags
    assert [name for name, _ in hostile.attributes] == [name for name, _ in harmless.attributes]
    assert "<script>alert(1)</script>" in hostile.text
