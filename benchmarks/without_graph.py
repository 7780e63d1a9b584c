"""The `minirag` command with the graph taken out of `mini` mode, to show what the graph adds."""

from dataclasses import replace

from app.cli.main import main
from minirag_core.retrieval import search
from minirag_core.retrieval.modes import mini

if __name__ == "__main__":
    analyse = search.analyse
    search.analyse = lambda *given: replace(analyse(*given), starts=[])
    mini._EXPANDED = 0
    main()
