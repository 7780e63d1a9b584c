import pytest

from minirag_core import MiniRAG

DOCUMENTS = {
    "lease.md": "# Lease for 12 Harbour Road\n\nThe monthly rent is 1,450 euros, due on the first day of each month. "
    "The landlord is Marta Keller. Pets are allowed with written consent.",
    "garden.txt": "Tomatoes need six hours of sun. Water the seedlings every morning. Basil grows well beside them.",
    "march.txt": "Time: 2026-03-02 09:00\nOmar: I booked the ferry tickets to Corsica this morning.\nNina: Wonderful!",
    "may.txt": "Time: 2026-05-20 18:30\nNina: I finally renewed my passport at the town hall.\nOmar: Just in time.",
    "orders.md": "| Item | Colour | Price |\n|---|---|---|\n"
    + "".join(f"| Chair {number} | {'red' if number % 2 else 'blue'} | {20 + number} |\n" for number in range(80)),
    "handbook.md": "# Beekeeping handbook\n\n"
    + "".join(
        f"## {topic}\n\n" + f"This chapter explains {topic.lower()} for a new keeper of bees. " * 6 + "\n\n"
        for topic in ("Hives", "Queens", "Swarms", "Honey", "Winter")
    ),
}


@pytest.fixture(scope="session")
def library_folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("answering")
    (root / "files").mkdir()
    for name, text in DOCUMENTS.items():
        (root / "files" / name).write_text(text, encoding="utf-8")
    with MiniRAG(root / "library") as rag:
        rag.add(root / "files")
    return root / "library"


@pytest.fixture
def rag(library_folder, scripted_model):
    with MiniRAG(library_folder, chat_model=scripted_model) as rag:
        yield rag


@pytest.fixture
def rag_without_model(library_folder):
    with MiniRAG(library_folder) as rag:
        yield rag
