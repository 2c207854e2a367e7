from argparse import ArgumentParser
from typing import Any

from tomlab.errors import InputError
from tomlab.labs.accounts import all_accounts
from tomlab.labs.audit import COMMAND
from tomlab.labs.commands import BaseCommand
from tomlab.labs.links import reset_link
from tomlab.labs.models import User
from tomlab.web.pages import printable_url


class Command(BaseCommand):
    help = "Print a one-time link at which a user sets a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        try:
            user = all_accounts().get(username=User.normalize_username(username))
        except User.DoesNotExist:
            known = ", ".join(all_accounts().values_list("username", flat=True)) or "none yet"
            raise InputError(f'There is no user "{username}". The users are: {known}.') from None
        self.stdout.write(printable_url(reset_link(user, by=COMMAND)))
