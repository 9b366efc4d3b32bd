"""CSV and TSV as programs and people save them."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from polyglot.pipeline.building import build
from polyglot.sources.tables import grid
from polyglot.sources.tables.bare import bare_columns
from tests.support.tables import errors_of, objects_of, rows_of, table_project

SCHEMA = "T { [key] string Id; f32 MaxSpeed; bool Rare }"
ROWS = [{"Id": "åsna", "MaxSpeed": 1.5, "Rare": True}, {"Id": "b", "MaxSpeed": 20.0, "Rare": False}]


@pytest.mark.parametrize(
    "content",
    [
        "Id,MaxSpeed,Rare\nåsna,1.5,true\nb,20,false",
        "\ufeffId,MaxSpeed,Rare\r\nåsna,1.5,TRUE\r\nb,20,FALSE\r\n",
        "Id,MaxSpeed,Rare\råsna,1.5,1\rb,20,0\r",
        "Id;MaxSpeed;Rare\nåsna;1,5;WAHR\nb;20;FALSCH\n",
        "Id;MaxSpeed;Rare\nåsna;1,500;VRAI\nb;20,000;FAUX\n",
        "Id;MaxSpeed;Rare\nåsna;1.5;yes\nb;20.000;no\n",
        'Id,MaxSpeed,Rare\nåsna,"1,5",x\nb,20,\n',
        "Id\tMaxSpeed\tRare\nåsna\t1.5\tTrue\nb\t20\tFalse\n",
        "Id|MaxSpeed|Rare\nåsna|1.5|1\nb|2e1|0\n",
        "sep=^\nId^MaxSpeed^Rare\nåsna^1.5^1\nb^20^0\n",
        '"Id","MaxSpeed","Rare"\n"åsna","1.5","1"\n"b","20","0"\n',
        'Id, MaxSpeed, Rare\nåsna, "1.5", true\nb, 20, false\n',
        " ID ,max speed , RARE,,\nåsna, 1.5 ,1,,\nb,+20,0,,\n,,,,\n",
        "Animals; by speed,,\nExported,2027-01-01,\n\nId,MaxSpeed,Rare\nåsna,1.5,1\n\n , ,\nb,20\n",
        "# about\nId,#why,MaxSpeed,Rare\nåsna,#N/A,1.5,1\n# note, with a comma\n##c,,3,1\n#note,,#N/A\nb,,20,0\n",
        "```csv\nId,MaxSpeed,Rare\nåsna,1.5,1\nb,20,0\n```\n",
        ",Rare,Id,MaxSpeed\n,1,åsna,1.5\n#,1,gone,2\n,0,b,20\n",
    ],
)
def test_every_spelling_gives_the_same_rows(tmp_path, content):
    assert rows_of(table_project(tmp_path, SCHEMA, content)) == ROWS


@pytest.mark.parametrize(
    ("content", "place", "cause"),
    [
        ('Id,MaxSpeed\na,"1,500"\n', "t.csv:2:3", "MaxSpeed: '1,500' is ambiguous"),
        ("Id;MaxSpeed\na;1,5\nb;1.500\n", "t.csv:3:3", "ambiguous"),
        ("Id;MaxSpeed\na;1.500\n", "t.csv:2:3", "ambiguous"),
        ("Id;MaxSpeed\na;1.5\nb;1,500\n", "t.csv:3:3", "ambiguous"),
        ("Id,MaxSpeed\na,1,5\n", "t.csv:2:5", "no header"),
        ("Id,MaxSpeed\na,50%\n", "t.csv:2:3", "percent"),
        ("Id,MaxSpeed\n#N/A,1\n", "t.csv:2:1", "#N/A"),
        ("Id,MaxSpeed\n1.23457E+17,1\n", "t.csv:2:1", "dropping digits"),
        ('sep=;\nId;MaxSpeed\n"a\n;b";fast\n', "t.csv:4:5", "expected a number"),
        ('Id,MaxSpeed\na,1\n"b,2\nc,3\n', "t.csv:3:1", "not closed"),
        ("Id,MaxSped\na,1\n", "t.csv:1:4", "did you mean 'MaxSpeed'"),
        ("Id,Rare,rare\na,1,1\n", "t.csv:1:9", "earlier column"),
        ("a,1,1\nId,MaxSpeed,Rare\nb,2,0\n", "t.csv:1:1", "above the header"),
        ("Id,Rare\na,1\nId,Rare\n", "t.csv:3:1", "repeats the header"),
        ("Id,MaxSpeed\na,1\nb,2\nTotal,3\n", "t.csv:4:1", "adds up"),
        ("a,1\nb,2\n", "t.csv:1:1", "no header"),
        ("", "t.csv", "empty"),
        ("Id\nb\nxå\n".encode("cp1252"), "t.csv:3:2", "CSV UTF-8"),
        ("Id\nb\n".encode("utf-16"), "t.csv:1:1", "CSV UTF-8"),
        ("Id\nb\n".encode("utf-16-le"), "t.csv:1:1", "CSV UTF-8"),
    ],
)
def test_a_mistake_is_named_at_its_place(tmp_path, content, place, cause):
    [(found, message)] = errors_of(table_project(tmp_path, SCHEMA, content))
    assert found == place
    assert cause in message


def test_text_is_kept_exactly(tmp_path):
    content = 'N,S\n1, a \n2,"x\ny\r\n""q"""\n3,007\n4,TRUE\n5,1e5\n6, \n7,\n8,a\0b\u2028\n'
    rows = rows_of(table_project(tmp_path, "T { i32 N; string S }", content))
    assert [row["S"] for row in rows] == [" a ", 'x\ny\r\n"q"', "007", "TRUE", "1e5", " ", "", "a\0b\u2028"]


def test_line_ends_do_not_change_the_package(tmp_path):
    content = 'Id,Rare\n"a\nb",1\n'
    built = [
        build(table_project(tmp_path, "T { string Id; bool Rare }", content.replace("\n", end))).packages
        for end in ("\n", "\r\n")
    ]
    assert built[0] == built[1]


def test_tsv_without_quoting(tmp_path):
    project = table_project(tmp_path, "T { i32 N; string S }", 'N\tS\n1\t"Hi," she said\n', file="t.tsv")
    assert rows_of(project) == [{"N": 1, "S": '"Hi," she said'}]


def test_data_that_starts_with_a_hash_is_kept(tmp_path):
    project = table_project(tmp_path, "T { string S; i32 N }", "S,N\n#1 fan,1\n# note\n#FF8800,2\n")
    assert [row["S"] for row in rows_of(project)] == ["#1 fan", "#FF8800"]
    project = table_project(tmp_path, "T { color S; i32 N }", "S,N\n#FF0000,1\n#note\n")
    assert rows_of(project) == [{"S": [1, 0, 0, 1], "N": 1}]


def test_a_comment_that_looks_like_data_is_not_dropped_silently(tmp_path):
    [warning] = build(table_project(tmp_path, "T { string S; i32 N }", "S,N\na,1\n#winning,2\n")).warnings
    assert warning.location.line == 3


def test_only_objects_are_numbered(tmp_path):
    assert list(objects_of(table_project(tmp_path, "T { i32 N }", "N\n5\n\n#6\n7\n"))) == ["t/1", "t/2"]


def test_a_table_over_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(grid, "MAX_CELLS", 5)
    [(_, message)] = errors_of(table_project(tmp_path, SCHEMA, "Id,Rare\na,1\nb,1\n"))
    assert "limit" in message


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text("a1 å𝄞", max_size=10), min_size=2, max_size=3), min_size=1, max_size=5))
def test_the_quick_splitter_agrees_with_the_csv_module(rows):
    text = "\n".join(map(",".join, rows))
    quick = bare_columns(text, ",", 100)
    if len(set(map(len, rows))) > 1:
        assert quick is None
    else:
        plain = grid.columns_of(csv.reader(io.StringIO(text)), "t.csv")
        assert [column.tolist() for column in quick] == [column.tolist() for column in plain]
        assert all(column.distinct[0] == "" for column in quick)


def test_apostrophes_are_text(tmp_path):
    texts = ["'-and then'", "'=1+1", "'007"]
    assert rows_of(table_project(tmp_path, "T { string S }", "\n".join(["S", *texts]))) == [{"S": one} for one in texts]
