"""Writes a question set of invented annual reports: alike in wording, and told apart by their file names and covers.

    python benchmarks/make_reports.py FOLDER

Real shelves of reports are like this, and no public set that the ranking is fitted on is.
"""

import json
import random
import sys
from pathlib import Path

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate

COMPANIES = ["Norvale", "Brightwater Foods", "Kestrel Air", "Oakum", "Halden Steel", "Tessaly Health"]
YEARS = [2021, 2022, 2023]
FILE_NAMES = ["{joined}_{year}_10K", "{company} annual report {year}", "{joined}-AR{year}"]
YEAR_SPELLINGS = ["in {}", "in FY{}", "for fiscal {}", "according to its {} report"]
# A section's heading, its fact, and a question that the fact answers.
FACTS = [
    ("Workforce", "At year end we employed {n} people, against {m} in {before}.", "How many employees did {c} have"),
    ("Revenue", "Net sales were ${n} million, compared with ${m} million in {before}.", "What was {c}'s revenue"),
    ("Investment", "Purchases of property and equipment came to ${n} million.", "What was {c}'s capital expenditure"),
    ("Research", "Research and development expense was ${n} million.", "How much did {c} spend on research"),
    ("Borrowings", "Long-term debt stood at ${n} million, from ${m} million in {before}.", "How much debt had {c}"),
    ("Dividends", "We returned ${n} million to shareholders as dividends.", "What dividends did {c} pay"),
    ("Litigation", "We have set aside ${n} million for pending lawsuits.", "What was {c}'s legal provision"),
    ("Properties", "We operate {n} sites, of which {m} are leased.", "How many sites did {c} run"),
    ("Climate", "Our direct emissions were {n} thousand tonnes of CO2.", "What were {c}'s carbon emissions"),
    ("Taxes", "The provision for income taxes was ${n} million.", "How much income tax did {c} record"),
    ("Liquidity", "Cash and equivalents totalled ${n} million at the close of the year.", "How much cash did {c} hold"),
    ("Stock", "Inventories were ${n} million, after write-downs of ${m} million.", "What was {c}'s inventory worth"),
]
PADDING = [
    "The board reviews {topic} every quarter, and the audit committee reports on it to the shareholders.",
    "Estimates concerning {topic} rest on assumptions that may prove wrong, and results could differ from them.",
    "Management believes that its policies on {topic} are in line with those of others in the industry.",
    "Changes in interest rates, exchange rates or regulation could have a material effect on {topic}.",
    "Further discussion of {topic} is in the notes to the consolidated financial statements.",
    "Some {before} amounts relating to {topic} have been reclassified to conform to the present layout.",
    "{company} does not expect new accounting standards to alter how it presents {topic}.",
    "We weigh {topic} against our sales, cash, debt and staffing when we set the plan for {after}.",
]


def write_report(file, company, year, chance):
    """Returns the evidence for each fact."""
    style = getSampleStyleSheet()
    story = [Paragraph(company, style["Title"]), Paragraph(f"Annual report {year}", style["Normal"])]
    evidence = []
    for page, (heading, fact, _) in enumerate(FACTS, 2):
        blanks = {"company": company, "topic": heading.lower(), "before": year - 1, "after": year + 1}
        blanks |= {"n": chance.randrange(500, 999), "m": chance.randrange(100, 499)}
        sentences = chance.sample([fact, *PADDING], len(PADDING) + 1)
        story += [PageBreak(), Paragraph(heading, style["Heading1"])]
        story += [Paragraph(" ".join(sentences).format(**blanks), style["Normal"])]
        evidence.append({"document": file.name, "page": page, "words": [str(blanks["n"])]})
    SimpleDocTemplate(str(file)).build(story)
    return evidence


def main(folder):
    chance = random.Random(0)
    (folder / "documents").mkdir(parents=True, exist_ok=True)
    questions = []
    for index, company in enumerate(COMPANIES):
        evidence = {}
        for year in YEARS:
            name = FILE_NAMES[index % 3].format(company=company, joined=company.replace(" ", ""), year=year)
            evidence[year] = write_report(folder / "documents" / f"{name}.pdf", company, year, chance)
        for fact, (_, _, asked) in enumerate(FACTS):
            years = chance.sample(YEARS, chance.choice([1, 1, 1, 2]))
            when = " and ".join(chance.choice(YEAR_SPELLINGS).format(year) for year in years)
            items = [evidence[year][fact] for year in years]
            kind, answer = "multi" if years[1:] else "single", " & ".join(item["words"][0] for item in items)
            question = f"{asked.format(c=company)} {when}?"
            questions.append({"question": question, "kind": kind, "answers": [answer], "evidence": items})
    chance.shuffle(questions)
    (folder / "questions.jsonl").write_text("".join(json.dumps(each) + "\n" for each in questions), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
