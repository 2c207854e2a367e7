"""The options that the three commands share."""

from argparse import ArgumentParser


def add_file_options(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a CSV, TSV, Excel, JSON or YAML table")
    parser.add_argument("--sheet", metavar="NAME", help="the sheet to read in a workbook")
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
