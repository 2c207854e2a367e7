from typing import Any

from tomlab.errors import InputError
from tomlab.labs import links
from tomlab.labs.commands import BaseCommand
from tomlab.web.pages import printable_url


class Command(BaseCommand):
    help = "Print a one-time link at which the first account is made."

    def handle(self, *args: Any, **options: Any) -> None:
        if not links.needs_first_account():
            raise InputError(
                "This site has an administrator. `tomlab reset-link USERNAME` lets them back in."
            )
        self.stdout.write(printable_url(links.first_account_link()))
