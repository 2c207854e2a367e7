from argparse import ArgumentParser
from typing import Any

from runs.definitions.tests import find_test
from scoring.machine_help.audits import trials_of
from scoring.rating.progress import loads_of
from scoring.scores.key_matching import Mode, matching_of, set_matching
from tomlab.core.text import counted
from tomlab.errors import InputError
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study


class Command(BaseCommand):
    help = "Score a test's answers by its keys, or show what that would save."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--study", required=True)
        parser.add_argument("--test", required=True)
        parser.add_argument("--mode", choices=Mode.values, help="default: change nothing")
        parser.add_argument(
            "--audit-share", type=float, metavar="SHARE", help="0 to 1; at first 0.1"
        )

    def handle(self, *args: Any, mode: str | None, audit_share: float | None, **named: Any) -> None:
        test = find_test(find_study(named["study"]), named["test"])
        if audit_share is not None and not 0 <= audit_share <= 1:
            raise InputError("--audit-share lies between 0 and 1: 0.1 is a tenth.")
        if mode or audit_share is not None:
            mode = mode or matching_of(test).mode
            set_matching(test=test, mode=mode, audit_share=audit_share, by=COMMAND)
        matching = matching_of(test)
        self.stdout.write(
            f'Key matching for "{test}" is {matching.mode}; '
            f"the audit's share is {matching.audit_share:g}."
        )
        trials = {trial.mode: trial for trial in trials_of(test, whole=True)}
        for load in loads_of(test):
            line = f"{load.mode}: {counted(load.cards, 'card')} to rate"
            if load.mode != Mode.OFF:
                line += f", {counted(load.matched, 'response')} matched, {load.audit:,} to audit"
            if trial := trials.get(load.mode):
                line += (
                    f"; of {trial.scored:,} already scored, it decides {trial.decided:,} and "
                    f"contradicts {trial.contradicted:,}"
                )
            self.stdout.write(f"{line}.")
