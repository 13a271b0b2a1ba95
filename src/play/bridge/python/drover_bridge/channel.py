"""One socket to drover. Either side may ask while it owes an answer, so questions nest."""

from __future__ import annotations

import json
import socket
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from . import errors, values

LENGTH_SIZE = 4

Handlers = Mapping[str, Callable[..., Any]]


class Hangup(BaseException):
    """drover wants no more of this process. No plugin's `except Exception` stops it."""


class Channel:
    current: ClassVar[Channel]

    def __init__(self, link: socket.socket, handlers: Handlers) -> None:
        self.link = link
        self.handlers = handlers
        self.answers_owed = 0
        Channel.current = self

    def serve(self) -> None:
        while True:
            self.answer(self.receive())

    def ask(self, request: dict[str, Any]) -> Any:
        self.send(values.encode(request))
        while "op" in (message := self.receive()):
            self.answer(message)
        if "error" in message:
            raise errors.from_drover(message)
        return message["value"]

    def answer(self, request: dict[str, Any]) -> None:
        """A handler takes the request's fields as its arguments, and encodes what it returns."""
        self.answers_owed += 1
        try:
            answer = {"value": self.handlers[request.pop("op")](**request)}
        except (Exception, SystemExit) as error:
            answer = errors.for_drover(error)
        self.answers_owed -= 1
        self.send(answer)

    def send(self, message: dict[str, Any]) -> None:
        body = json.dumps(message).encode()
        try:
            self.link.sendall(len(body).to_bytes(LENGTH_SIZE, "big") + body)
        except OSError as error:
            raise Hangup from error

    def receive(self) -> dict[str, Any]:
        size = int.from_bytes(self.read(LENGTH_SIZE), "big")
        return json.loads(self.read(size), object_hook=values.decode_object)

    def read(self, size: int) -> bytearray:
        received = bytearray()
        while len(received) < size:
            try:
                more = self.link.recv(size - len(received))
            except OSError as error:
                raise Hangup from error
            if not more:
                raise Hangup
            received += more
        return received


def ask(op: str, **fields: Any) -> Any:
    return Channel.current.ask({"op": op, **fields})
