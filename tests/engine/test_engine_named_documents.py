import pytest

from minirag_core import MiniRAG, QueryParam

STAFF = {"Norvale_2021_10K": 611, "Norvale_2022_10K": 734, "Oakum annual report 2022": 905, "Oakum-AR2021": 858}
TOPICS = ["Debt", "Taxes", "Lawsuits", "Sites", "Cash", "Stock", "Climate", "Research", "Pensions", "Risks", "Board"]


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    """Reports that name their company only on the cover, and both years throughout."""
    root = tmp_path_factory.mktemp("reports")
    (root / "files").mkdir()
    for name, staff in STAFF.items():
        cover = f"{name[:5]}: the report of {name.replace('_', ' ')} to its shareholders."
        sections = [f"## {topic}\n\n{topic} changed little between 2021 and 2022." for topic in TOPICS]
        workforce = f"## Workforce\n\nAt year end we employed {staff} people."
        (root / "files" / f"{name}.md").write_text("\n\n".join([cover, *sections, workforce]), encoding="utf-8")
    with MiniRAG(root / "library") as rag:
        rag.add(root / "files")
        yield rag


@pytest.mark.parametrize(
    ("question", "staff"),
    [
        ("How many employees did Norvale have in 2021?", {611}),
        ("How big was Norvale's workforce in FY2022?", {734}),
        ("According to the Oakum 2021 report, how many people were employed?", {858}),
        ("How many people did Oakum employ in 2021 and in 2022?", {858, 905}),
    ],
)
def test_a_question_is_steered_into_the_reports_that_it_names(shelf, question, staff):
    best = shelf.search(question).passages[: len(staff)]
    assert {passage.text for passage in best} == {f"Workforce\n\nAt year end we employed {n} people." for n in staff}


def test_naming_a_document_does_not_bring_it_into_the_scope(shelf):
    allowed = next(each.id for each in shelf.documents() if each.name.startswith("Oakum annual"))
    found = shelf.search("How many employees did Norvale have in 2021?", QueryParam(documents=[allowed])).passages
    assert {passage.document_id for passage in found} == {allowed}
