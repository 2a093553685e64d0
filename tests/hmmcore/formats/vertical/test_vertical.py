import io
import json
import re
from html import unescape
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vrt.vrt import iter_level

from hmmcore.errors import InputError
from tagging import tagged

VERTICAL = {"output_format": "vertical"}


def outline(name, text, writing=None, **options):
    """The elements and the words alone, on one line."""
    lines = tagged(name, text, writing, **options).decode().splitlines()
    return " ".join(line.partition("\t")[0] for line in lines)


def test_raw_text_has_every_layer_inside_text_p_and_s():
    output = tagged("x.txt", "The dogs.\n\nA <b> & c. Go.", VERTICAL).decode()
    assert output.startswith(
        '<text id="x">\n<p>\n<s>\nThe\tDET\tthe\tdet\t_\ndogs\tNOUN\tdog\tnns\t'
    )
    assert [len(paragraph) for paragraph in ElementTree.fromstring(output)] == [1, 2]
    assert tagged("x.txt", "The dogs.\n\nA <b> & c. Go.", VERTICAL, size=3).decode() == output


def test_an_outside_reader_finds_each_document_and_its_words():
    records = [
        {"id": 'a"<\n', "text": "</text> &amp; \ufffe"},
        {"text": None},
        {"id": 2, "tokens": ["<s>"]},
    ]
    output = tagged("x.jsonl", "\n".join(map(json.dumps, records)), VERTICAL).decode()
    texts = list(iter_level(io.StringIO(output)))
    assert [unescape(meta["id"]) for _, meta in texts] == ['a"<', "2"]
    sentences = ElementTree.fromstring(f"<all>{output}</all>").iter("s")
    words = [line.split("\t")[0] for each in sentences for line in each.text.strip().split("\n")]
    assert "".join(words) == "</text>&amp;\ufffd<s>"


def test_it_reads_back_and_a_vertical_file_keeps_its_elements(read):
    output = tagged("x.tok", 'The dogs & "<\n', VERTICAL)
    assert read("x.vrt", output, gold=False) == [["The", "dogs", "&", '"<']]
    assert tagged("x.vrt", output, VERTICAL) == output
    assert (
        tagged("x.vrt", '<doc n="1">\ndogs\n</doc>\n', VERTICAL)
        == b'<doc n="1">\ndogs\tNOUN\tdog\n</doc>\n'
    )


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (
            "<p>The <hi>d</hi>ogs <pb n='1'/>\n\nran.</p>",
            '<p> <s> The <hi> dogs </hi> <pb n="1"/> ran . </s> </p>',
        ),
        (
            "<head>Dogs</head><p>ran</p>",
            "<head> <p> <s> Dogs </s> </p> </head> <p> <s> ran </s> </p>",
        ),
        (
            "<p><q>Go. Run.</q> Now.</p>",
            "<p> <q> <s> Go . </s> <s> Run . </s> </q> <s> Now . </s> </p>",
        ),
        (
            "<p>We <q id='1'>go. We</q> run.</p>",
            '<p> <s> We <q id="1"> go . </q> </s> <s> <q> We </q> run . </s> </p>',
        ),
        ("<p><s>Go. Run</s><s>now</s></p>", "<p> <s> Go . Run </s> <s> now </s> </p>"),
        (
            "<p>a<lb/>b do\n<lb break='no'/> gs</p>",
            '<p> <s> a <lb/> b <lb break="no"/> dogs </s> </p>',
        ),
        (
            "<a>One</a><b2>two</b2>",
            "<a> <p> <s> One </s> </p> </a> <b2> <p> <s> two </s> </p> </b2>",
        ),
        (
            "<d><e>The</e> dog\n\nran</d>",
            "<d> <p> <s> <e> The </e> dog </s> </p> <p> <s> ran </s> </p> </d>",
        ),
        ("<p><w>a</w>b</p>", "<p> <s> <w> a </w> b </s> </p>"),
        ("<u>so</u><u>yes</u>", "<u> <p> <s> so </s> </p> </u> <u> <p> <s> yes </s> </p> </u>"),
        ("<p>to <a>Jo</a><z>Li</z></p>", "<p> <s> to <a> Jo </a> <z> Li </z> </s> </p>"),
        (
            "<p>zor-<lb break='no'/>bles<style>x</style></p>",
            '<p> <lb break="no"/> <s> zorbles </s> <style> </style> </p>',
        ),
        ("<p><![CDATA[<]]> caf&#233;<!-- no --></p>", "<p> <s> &lt; café </s> </p>"),
    ],
)
def test_inline_elements_break_nothing_and_blocks_end_a_sentence(xml, expected):
    assert outline("x.xml", f"<text>{xml}</text>") == f'<text id="x"> {expected} </text>'


def elements(children):
    names = st.sampled_from(["p", "s", "hi", "q", "div", "note", "pb", "choice"])
    return st.builds(
        lambda name, inner: f'<{name} k="&lt;&#10;">{"".join(inner)}</{name}>',
        names,
        st.lists(children, max_size=4),
    )


@given(
    elements(st.recursive(st.sampled_from(["Go. ", "We", " ", "s. It", "\n\n"]), elements)),
    st.sampled_from([1, 150, 1 << 19]),
)
def test_any_xml_stays_well_formed_with_its_text_and_elements(xml, size):
    before = ElementTree.fromstring(xml)
    output = tagged("x.xml", xml, size=size).decode()
    after = ElementTree.fromstring(re.sub(r"\t.*", "", output))
    assert "".join("".join(after.itertext()).split()) == "".join("".join(before.itertext()).split())
    kept = iter((each.tag, each.attrib) for each in after.iter())
    assert all((each.tag, each.attrib) in kept for each in before.iter())
    outside = re.sub(r"(?s)<s[ >].*</s>", "", output)
    assert "\t" not in outside


def test_a_long_text_with_no_elements_is_cut_into_chunks():
    xml = "<d><hi>" + "Dogs are extraordinary. " * 9000 + "</hi></d>"
    assert len(list(ElementTree.fromstring(tagged("x.xml", xml, size=9999)).iter("s"))) == 9000


def test_chunks_end_where_no_later_text_can_make_an_element_inline():
    xml = "<d>" + "<r><n>Jo</n> <n>Smith</n> walked.</r>" * 300 + "</d>"
    assert tagged("x.xml", xml, size=999) == tagged("x.xml", xml)


def test_an_attribute_may_have_an_entity_of_html():
    assert '<p n="é">' in outline("x.xml", '<!DOCTYPE html><p n="&eacute;">a</p>')


def test_xml_is_read_in_the_encoding_that_it_declares_and_converts():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE p SYSTEM "x.dtd"><p>é&mdash;</p>'
    output = tagged("x.xml", xml.encode("latin-1"), {"output_format": "conllu"}).decode()
    assert output.startswith("# newdoc id = x\n# newpar\n# sent_id = x-0\n# text = é—\n")


@pytest.mark.parametrize(
    ("xml", "cause"),
    [
        ("<p>\n<b></p>", "2: not well-formed"),
        ("", "1: the file is empty"),
        (
            '<!DOCTYPE p [<!ENTITY e SYSTEM "other.txt">]><p>&e;</p>',
            "1: 'other.txt' is another file",
        ),
        ('<!DOCTYPE p SYSTEM "x.dtd"><p>&own;</p>', "1: the entity 'own'"),
        (
            '<!DOCTYPE p [<!ENTITY e "' + "a " * 999 + '">]><p>' + "&e;" * 999 + "</p>",
            "1: its entities",
        ),
        ('<!DOCTYPE p SYSTEM "x.dtd"><p n=">&own;">a</p>', "1: the entity 'own'"),
        ("<p>" * 1001, "1: elements lie more than"),
    ],
    ids=range(7),
)
def test_bad_xml_is_refused_with_its_line(xml, cause):
    with pytest.raises(InputError, match=rf"^x\.xml:{cause}"):
        tagged("x.xml", xml)
