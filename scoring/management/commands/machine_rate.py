from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from runs.definitions.tests import find_test
from runs.llm.connections import find_connection
from scoring.machine_raters import raters
from scoring.machine_raters.comparison import comparison_of
from scoring.machine_raters.raters import calls_of, problems_of
from scoring.models import Judge
from tomlab.core.schemas import parse
from tomlab.errors import InputError
from tomlab.jobs.leases import work_and_wait
from tomlab.jobs.models import Job
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.studies import find_study
from tomlab.stats.sentences import kappa_text


def _temperature(text: str) -> float | None:
    return None if text == "none" else float(text)


class Command(BaseCommand):
    help = "Have a language model rate a test's cards as an extra rater. It gives no score."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--study", required=True)
        add("--test", required=True)
        add("--connection", required=True, metavar="NAME")
        add("--model", required=True)
        add("--most-cards", type=int, metavar="N", help="a random sample; default: all")
        add("--only-scored", action="store_true", help="only cards that people have scored")
        add("--with-answers", action="store_true", help="send people's own words too")
        add("--temperature", type=_temperature, default=0, help='default: 0; "none" sends none')
        add("--max-tokens", type=int, metavar="N", help="the limit for a reply")
        add("--token-cap", type=int, metavar="N", help="pause before spending more than this")
        add("--estimate", action="store_true", help="only say what it would cost")

    def handle(self, *args: Any, **options: Any) -> None:
        test = find_test(find_study(options["study"]), options["test"])
        given = {name: options[name] for name in raters.MachineRaterSettings.model_fields}
        settings = parse(raters.MachineRaterSettings, given)
        choice = test, find_connection(options["connection"]), settings
        unfinished = raters.unfinished_machine_rater(*choice)
        if options["estimate"] or not unfinished or raters.calls_left(unfinished):
            size = raters.estimate(*choice, unfinished)
            tokens = size.prompt_tokens + size.reply_tokens
            out = self.stdout if options["estimate"] else self.stderr
            out.write(f"{size.calls:,} calls, roughly {tokens:,} tokens.")
            if size.left_out:
                out.write(raters.left_out_text(size.left_out))
        if not options["estimate"]:
            self._report(self._wait_for(raters.start_machine_rater(*choice, by=COMMAND)))

    def _wait_for(self, rater: Judge) -> Judge:
        try:
            with tqdm(total=rater.job.total, unit=" cards", disable=None) as bar:
                job = work_and_wait(rater.job, lambda job: bar.update(job.done - bar.n))
        except KeyboardInterrupt:  # unless it is paused, a server would carry on with it
            raters.steer_machine_rater(rater, "pause", by=COMMAND)
            raise
        if job.state != Job.State.DONE:
            raise InputError(f'"{rater}" is {job.state}. {job.message}'.strip())
        return rater

    def _report(self, rater: Judge) -> None:
        self.stdout.write(f"{rater}: rated {calls_of(rater).rated:,} of {rater.job.done:,} cards.")
        for problem, calls in problems_of(rater):
            self.stdout.write(f"No rating in {calls:,}: {problem}")
        comparison = comparison_of(rater.test)
        place = [machine.rater_id for machine in comparison.machines].index(rater.pk)
        for sheet in comparison.sheets:
            if (kappa := sheet.pooled.machines[place]).n:
                against = f"{sheet.what}, against the final human scores"
                self.stdout.write(f"{against}: {kappa_text(kappa)} (n = {kappa.n:,})")
