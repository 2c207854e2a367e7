"""What a way of reaching a model must offer, be it a server or a process on this machine."""

from dataclasses import dataclass, field
from typing import Any, Protocol

Request = dict[str, Any]


@dataclass(frozen=True)
class Endpoint:
    kind: str
    address: str
    key: str = field(default="", repr=False)
    api_version: str = ""
    timeout: float = 60
    concurrency: int = 8

    def without_key(self, text: str, shortest: int = 8) -> str:
        """Servers quote the key in their errors. Very short ones are placeholders, not secrets."""
        if len(self.key) < shortest:
            return text
        return text.replace(self.key, "[key]").replace(self.key.replace("/", r"\/"), "[key]")


class Transport(Protocol):
    async def send(self, request: Request) -> str:
        """Make one attempt. Return the body of the reply, or raise a `Fault`."""

    async def model_names(self) -> list[str]:
        """The models on offer, if it will say."""

    async def close(self) -> None: ...


def open_transport(endpoint: Endpoint) -> Transport:
    if endpoint.kind == "local":
        from runs.llm.local import LocalModel

        return LocalModel()
    from runs.llm.servers import Server  # loads the SDK, which takes a second or two

    return Server(endpoint)
