"""A spreadsheet to start from. Its tests pass on the demo bot."""

import csv
import io

_CSV = """\
Test,User,Reply contains,Reply does not contain,Reply is exactly,Regex,Criterion,Ignore case,Slots,Tool,Judge,Tags
Rebook,My flight to Lisbon was cancelled.,sorry,,,,,yes,destination=Lisbon,,,smoke
,My booking code is QX41LM.,two flights,error,,,,yes,,search_flights(to=LIS),,
,"The first one, please.",,,,TP[0-9]{4},,,flight=TP1353,rebook_flight,,
Pets,Can I bring my cat?,cabin,,,,,,,,,"smoke, policies"
,,8 kg,,,,,,,,,
"""


def as_csv() -> bytes:
    # Without the mark, Excel would not take it for UTF-8.
    return _CSV.replace("\n", "\r\n").encode("utf-8-sig")


def as_xlsx() -> bytes:
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Tests")
        # As text, so that 00731 and 1/2 stay as they are typed.
        text = {"num_format": "@", "text_wrap": True, "valign": "top"}
        body, head = book.add_format(text), book.add_format(text | {"bold": True, "bottom": 1})
        sheet.set_column(0, 39, 22, body)
        sheet.set_column(1, 1, 40, body)
        sheet.freeze_panes(1, 0)
        for number, row in enumerate(csv.reader(_CSV.splitlines())):
            sheet.write_row(number, 0, row, body if number else head)
    return content.getvalue()
