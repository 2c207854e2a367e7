"""The options by which `tomlab export` and `tomlab report` say which results they mean."""

from argparse import ArgumentParser
from collections.abc import Mapping
from typing import Any

from runs.definitions.storing import find_test
from scoring.results.editions import Scope
from scoring.results.freezing import find_snapshot
from tomlab.labs.studies import find_study


def add_scope_options(parser: ArgumentParser) -> None:
    parser.add_argument("--study", required=True)
    parser.add_argument("--test", help="default: all of the study's tests")
    parser.add_argument("--frozen", metavar="NAME", help="use the results frozen under this name")


def named_scope(options: Mapping[str, Any]) -> Scope:
    study = find_study(options["study"])
    frozen = find_snapshot(study, options["frozen"]) if options["frozen"] else None
    if not (name := options["test"]):
        return Scope(study, None, frozen)
    test = next((one for one in Scope(study, None, frozen).tests() if one.name == name), None)
    return Scope(study, test or find_test(study, name), frozen)
