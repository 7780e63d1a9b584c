import json
from email.message import EmailMessage
from zipfile import ZipFile

import pytest

from minirag_core import MiniRAG
from minirag_core.indexing.dateline import find_dateline
from minirag_core.reading import read_file

CHAT = "[2024-03-02 21:15] Omar: Ferry booked. Cabin 12\n[2024-03-14 00:05] +33 6 12 34: Passport renewed"
EXPORTS = {
    "british": "02/03/2024, 21:15 - Omar: Ferry booked.\nCabin 12\n14/03/2024, 00:05 - +33 6 12 34: Passport renewed",
    "american": "3/2/24, 9:15\u202fPM - Omar: Ferry booked.\r\nCabin 12\r\n3/14/24, 12:05\u202fAM - +33 6 12 34: "
    "Passport renewed",
    "german": "02.03.24, 21:15 - Omar: Ferry booked.\nCabin 12\n14.03.24, 00:05 - +33 6 12 34: Passport renewed",
    "bracketed": "\u200e[2024/3/2 下午9:15] Omar: Ferry booked.\nCabin 12\n[2024/3/14 上午12:05] "
    "\u202a+33 6 12 34\u202c: Passport renewed",
}


def mail(subject, date, body):
    message = EmailMessage()
    message["From"], message["Subject"], message["Date"] = "Zoë Marsh <zoe@example.org>", subject, date
    message.set_content(body)
    return message


@pytest.mark.parametrize("spelling", EXPORTS)
def test_a_whatsapp_export_reads_the_same_in_any_spelling(tmp_path, spelling):
    (tmp_path / "chat.txt").write_bytes(EXPORTS[spelling].encode())
    with ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.writestr("_chat.txt", EXPORTS[spelling])
    assert read_file(tmp_path / "chat.txt").text == read_file(tmp_path / "export.zip").text == CHAT


def test_a_chat_whose_days_could_be_months_is_left_as_written(tmp_path):
    (tmp_path / "chat.txt").write_text("02/03/2024, 21:15 - Omar: Hello")
    reading = read_file(tmp_path / "chat.txt")
    assert (reading.text, reading.blocks[0].date) == ("02/03/2024, 21:15 - Omar: Hello", None)


@pytest.mark.parametrize(
    ("later", "date"), [("by 25/04/2024", "2024-04-03"), ("by 04/25/2024", "2024-03-04"), ("soon", None)]
)
def test_a_documents_other_dates_settle_the_order_of_day_and_month(later, date):
    assert find_dateline(f"03/04/2024\n\nDear Ada,\n\nPlease pay {later}.", "", "").date == date


def test_a_mail_gives_its_headers_one_body_and_its_attachments(tmp_path):
    message = mail("Réunion", "Sat, 02 Mar 2024 09:15:00 +0100", "See the HTML version.")
    message.add_alternative("<p>The costs are <b>attached</b>.", subtype="html")
    message.add_attachment(b"Item;Cost\nGas;40", maintype="text", subtype="csv", filename="coûts.CSV")
    message.add_attachment(b"broken", maintype="application", subtype="pdf", filename="bill.pdf")
    message.add_attachment(mail("Older", "Fri, 01 Mar 2024 08:00:00 +0000", "Forwarded words."))
    (tmp_path / "mail.eml").write_bytes(message.as_bytes())
    reading = read_file(tmp_path / "mail.eml")
    assert reading.title == "Réunion"
    assert reading.text.startswith(
        "Réunion\n\nFrom: Zoë Marsh <zoe@example.org>\nDate: 2024-03-02 09:15\n\nThe costs are attached.\n\n"
        "Attachment: coûts.CSV\n\nItem: Gas; Cost: 40\n\nAttachment: bill.pdf\n\n(Not read: "
    )
    assert reading.text.endswith("Forwarded words.")


def test_each_message_is_found_with_its_own_date_and_other_archives_are_skipped(tmp_path):
    folder = tmp_path / "files"
    folder.mkdir()
    (folder / "chat.txt").write_text(EXPORTS["british"])
    mails = [
        mail("Boiler", "Mon, 01 Jan 2024 10:00:00 +0000", "The boiler leaks."),
        mail("Roof", "Sun, 05 May 2024 11:00:00 +0000", ">From the attic you see a missing tile."),
    ]
    (folder / "inbox.mbox").write_bytes(b"".join(b"From zoe Mon Jan  1 2024\n" + each.as_bytes() for each in mails))
    said = {
        "id": 1,
        "type": "message",
        "date": "2023-07-08T12:30:44",
        "from": "nina k",
        "text": ["A ", {"text": "kite"}],
    }
    (folder / "result.json").write_text(json.dumps({"name": "Trip", "type": "personal_chat", "messages": [said]}))
    (folder / "package.json").write_text('{"name": "tool", "type": "module"}')
    with ZipFile(folder / "photos.zip", "w") as archive:
        archive.writestr("notes.txt", "Nothing")

    with MiniRAG(tmp_path / "library") as rag:
        report = rag.add(folder)
        passport, tile, kite = (rag.search(word).passages[0] for word in ("passport", "missing tile", "kite"))
    assert (len(report.indexed), len(report.skipped), report.failed) == (3, 2, [])
    assert (passport.date, passport.text) == ("2024-03-14T00:05", CHAT.splitlines()[1])
    assert (tile.date, tile.sender) == ("2024-05-05T11:00", "Zoë Marsh")
    assert tile.text.endswith("\nFrom the attic you see a missing tile.")
    assert kite.text == "[2023-07-08 12:30] nina k: A kite"


@pytest.mark.parametrize("name", ["=?utf-8?Q?M=C3=BCller=2C_Hans?=", '"Müller, Hans"', '"Müller,\r\n Hans"'])
def test_a_sender_may_have_a_comma_in_the_name(tmp_path, name):
    (tmp_path / "mail.eml").write_bytes(f"From: {name}\r\n <hans@example.org>\r\n\r\nHello".encode())
    assert read_file(tmp_path / "mail.eml").blocks[0].sender == "Müller, Hans"


def test_a_binary_body_does_not_cost_the_rest_of_the_mailbox(tmp_path):
    start = b"\nFrom ada Mon Jan 1 2024\nSubject: Hi\n\n"
    (tmp_path / "all.mbox").write_bytes(start + bytes(range(256)) * 8 + start + b"Hello")
    assert read_file(tmp_path / "all.mbox").text == "Hi\n\n(Not read: the file is binary, not text.)\n\nHi\n\nHello"
