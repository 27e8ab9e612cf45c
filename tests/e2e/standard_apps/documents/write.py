"""Writes the documents beside it. Needs openpyxl, python-docx, python-pptx, reportlab and xlwt."""

import zipfile
import zlib
from datetime import date
from pathlib import Path

import docx
import openpyxl
import pptx
import xlwt
from reportlab.pdfgen.canvas import Canvas

HERE = Path(__file__).parent


def pdf(name: str, pages: list[list[str]]) -> None:
    canvas = Canvas(str(HERE / name), invariant=True)
    for lines in pages:
        for at, line in enumerate(lines):
            canvas.drawString(72, 60 - 15 * at, line)
        canvas.showPage()
    canvas.save()


def word() -> None:
    document = docx.Document()
    document.add_heading("Minutes", 1)
    document.add_paragraph("Write to ana_roy@example.org about the café.")
    table = document.add_table(2, 2)
    for at, text in enumerate(["Who", "What", "Ana", "Budget"]):
        table.cell(at // 2, at % 2).text = text
    document.save(str(HERE / "minutes.docx"))


def sheets() -> None:
    book = openpyxl.Workbook()
    book.active.title = "Costs"
    book.active.append(["Item", "Price", "Due"])
    book.active.append(["Tent", 120.5, date(2024, 3, 1)])
    book.active.append(["Map", None, date(2024, 3, 2)])
    book.create_sheet("People").append(["Ana", "Teo"])
    book.save(HERE / "costs.xlsx")

    book = openpyxl.Workbook()
    for row in range(1, 400):
        book.active.cell(row, 1, row)
    book.active["XFD400"] = "far"
    book.save(HERE / "sparse.xlsx")

    old = xlwt.Workbook()
    sheet = old.add_sheet("Costs")
    for at, value in enumerate(["Item", "Price", "Tent", 120.5]):
        sheet.write(at // 2, at % 2, value)
    old.save(HERE / "costs.xls")


def slides() -> None:
    deck = pptx.Presentation()
    for title, body in [("Plan", "Launch in April"), ("Risks", "Rain")]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = body
    deck.slides[0].notes_slide.notes_text_frame.text = "Bring umbrellas"
    deck.save(HERE / "plan.pptx")


def bombs() -> None:
    with (
        zipfile.ZipFile(HERE / "minutes.docx") as whole,
        zipfile.ZipFile(HERE / "bomb.docx", "w", zipfile.ZIP_DEFLATED) as bomb,
    ):
        for name in ["[Content_Types].xml", "_rels/.rels"]:
            bomb.writestr(name, whole.read(name))
        bomb.writestr(
            "word/document.xml", whole.read("word/document.xml") + b" " * (8 << 20)
        )

    stream = zlib.compress(zlib.compress(b" " * (128 << 20)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R>>",
        b"<</Filter[/FlateDecode/FlateDecode]/Length %d>>stream\n%b\nendstream"
        % (len(stream), stream),
    ]
    file, index = b"%PDF-1.4\n", b"xref\n0 5\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += b"%010d 00000 n \n" % len(file)
        file += b"%d 0 obj\n%b\nendobj\n" % (number, body)
    end = b"trailer<</Size 5/Root 1 0 R>>\nstartxref\n%d\n%%%%EOF\n" % len(file)
    (HERE / "bomb.pdf").write_bytes(file + index + end)


if __name__ == "__main__":
    # The total stands where a page number might.
    pdf("invoice.pdf", [["Invoice 1042 for Zoë", "Total:", "350"], ["Due on Friday"]])
    pdf("blank.pdf", [[]])
    word()
    sheets()
    slides()
    bombs()
