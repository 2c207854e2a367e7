"""Rate limits for the public pages. Counts stay in this process's memory, under a salted hash."""

import hmac
import secrets
import threading
import time
from collections import Counter

from django.http import HttpRequest


class TooMany(Exception):
    def __init__(self, seconds: int) -> None:
        super().__init__(seconds)
        self.seconds = seconds


class Limit:
    def __init__(self, most: int, seconds: int) -> None:
        self.most, self.seconds = most, seconds
        self._lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        self._counts: Counter[bytes] = Counter()
        self._salt, self._until = secrets.token_bytes(), time.monotonic() + self.seconds

    def count(self, who: str) -> None:
        with self._lock:
            if time.monotonic() > self._until:
                self.reset()
            name = hmac.digest(self._salt, who.encode(), "sha256")
            self._counts[name] += 1
            if self._counts[name] > self.most:
                raise TooMany(int(self._until - time.monotonic()) + 1)


# A school, or everyone behind a proxy, has one address. So an address limits only the way in,
# and those who are in are each counted alone.
ARRIVALS = Limit(3000, 60)
CONSENTS = Limit(1500, 600)
CODES = Limit(300, 600)
OWN_REQUESTS = Limit(600, 60)


def address_of(request: HttpRequest) -> str:
    return str(request.META.get("REMOTE_ADDR", ""))
