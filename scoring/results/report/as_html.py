"""The report as one HTML file that needs nothing else."""

from base64 import b64encode

from django.template.loader import render_to_string

from scoring.results.figures.charts import Chart
from scoring.results.report.composing import Report


def report_html(report: Report) -> bytes:
    blocks = [
        (
            block,
            b64encode(block.content.file("svg")).decode()
            if isinstance(block.content, Chart)
            else "",
        )
        for block in report.blocks
    ]
    return render_to_string("results/report.html", {"report": report, "blocks": blocks}).encode()
