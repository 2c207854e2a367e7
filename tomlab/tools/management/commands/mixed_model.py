from argparse import ArgumentParser
from dataclasses import asdict
from typing import Any

from tomlab.errors import InputError
from tomlab.labs.commands import BaseCommand
from tomlab.stats.mixed_model import fit_mixed_model
from tomlab.tools import columns
from tomlab.tools.columns import add_file_options
from tomlab.tools.output import as_json, mixed_model_lines


class Command(BaseCommand):
    help = "Fit a logistic regression with a random intercept per group to a file."
    needs_data = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_file_options(parser)
        parser.add_argument("--outcome", required=True, metavar="COL", help="holds 0 or 1")
        parser.add_argument("--condition", required=True, metavar="COL", help="what was varied")
        parser.add_argument(
            "--group",
            required=True,
            metavar="COL",
            help="what gets an intercept, such as the story",
        )
        parser.add_argument(
            "--reference",
            metavar="LEVEL",
            help="the baseline condition (default: original, control, baseline or the first)",
        )
        parser.add_argument(
            "--quadrature",
            type=int,
            default=1,
            metavar="N",
            help="points of adaptive quadrature, as glmer's nAGQ (default: 1, which is Laplace)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        names = [options["outcome"], options["condition"], options["group"]]
        table = columns.open_table(options, names)
        positions = columns.distinct_columns(table, names)
        outcome, condition, group = (table.headers[position] for position in positions)
        outcomes = columns.outcome_column(table, positions[0])
        model = fit_mixed_model(
            outcomes,
            columns.label_column(table, positions[1]),
            columns.label_column(table, positions[2]),
            reference=options["reference"],
            quadrature_points=options["quadrature"],
            group_name=group,
        )
        if len(model.conditions) < 2:
            raise InputError(f"{table.place}: {model.undefined} Check --outcome and --condition.")
        missing = outcomes.count(None)
        if options["json"]:
            self.stdout.write(as_json(asdict(model) | {"missing": missing}))
        else:
            lines = mixed_model_lines(
                model, outcome=outcome, condition=condition, group=group, missing=missing
            )
            self.stdout.write("\n".join(lines))
