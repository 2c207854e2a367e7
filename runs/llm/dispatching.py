"""Many calls at once, on an event loop in a thread of its own.

The thread that owns a `Dispatcher` hands it errands and takes outcomes from it. That thread does
all the database work, so a slow write never holds up a call, and Ctrl-C never waits for one.
"""

import asyncio
import contextlib
import queue
import threading
from collections.abc import Callable, Iterable

from runs.llm.asking import MOST_ATTEMPTS, Asker, Errand, Outcome
from runs.llm.configuring import RunSettings
from runs.llm.pacing import Halted, Pacer
from runs.llm.transport import Endpoint, open_transport


class Dispatcher:
    def __init__(
        self, settings: RunSettings, endpoint: Endpoint, most_attempts: int = MOST_ATTEMPTS
    ) -> None:
        self._most_attempts = most_attempts
        self.pacer = Pacer(endpoint.concurrency)
        self.obstacle: Exception | None = None  # why it halted by itself
        self._settings = settings
        self._endpoint = endpoint
        self._errands: asyncio.Queue[Errand] = asyncio.Queue()
        self._outcomes: queue.SimpleQueue[Outcome] = queue.SimpleQueue()
        self._given = self._ended = 0
        self._closing = asyncio.Event()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run, name="calls", daemon=True)
        self._thread.start()

    @property
    def unfinished(self) -> int:
        """Errands whose outcomes are not all ready to be taken."""
        return self._given - self._ended

    def give(self, errands: Iterable[Errand]) -> None:
        for errand in errands:
            self._given += 1
            self._tell(self._errands.put_nowait, errand)

    def take_into(self, outcomes: list[Outcome]) -> None:
        while not self._outcomes.empty():
            outcomes.append(self._outcomes.get())

    def halt(self) -> None:
        """Let the calls in flight end, and start no others."""
        self._tell(self.pacer.halt)

    def close(self) -> None:
        """Drop the calls in flight."""
        self._tell(self._closing.set)
        self._thread.join(1)

    def _tell(self, function: Callable[..., object], *arguments: object) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has ended, and `obstacle` says why
            self._loop.call_soon_threadsafe(function, *arguments)

    def _run(self) -> None:
        try:
            self._loop.run_until_complete(self._serve())
            self._loop.run_until_complete(self._loop.shutdown_asyncgens())
        except Exception as error:
            self.obstacle = self.obstacle or error
        finally:
            self._loop.close()

    async def _serve(self) -> None:
        transport = open_transport(self._endpoint)
        asker = Asker(self._settings, self._endpoint, transport, self.pacer, self._most_attempts)
        # Twice as many as may be in flight, so that those who wait to retry leave no gap.
        lanes = [asyncio.create_task(self._lane(asker)) for _ in range(2 * self.pacer.limit)]
        try:
            await self._closing.wait()
        finally:
            for lane in lanes:
                lane.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)
            await transport.close()

    async def _lane(self, asker: Asker) -> None:
        try:
            while True:
                async for outcome in asker.ask(await self._errands.get()):
                    self._outcomes.put(outcome)
                self._ended += 1
        except Halted:
            pass
        except Exception as error:  # a Fault, OverCap or a bug: the owner tells them apart
            self.obstacle = self.obstacle or error
            self.pacer.halt()
