"""Python objects over a pair of pipes. `multiprocessing` takes longer to load than a link takes."""

import pickle
from io import FileIO
from typing import Any

from devlibs.llvm import forks

_LENGTH_BYTES = 8


class Channel:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming = forks.keep_private(FileIO(incoming, "r"))
        self._outgoing = forks.keep_private(FileIO(outgoing, "w"))

    def send(self, message: object) -> None:
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        rest = memoryview(len(data).to_bytes(_LENGTH_BYTES) + data)
        while rest:
            rest = rest[self._outgoing.write(rest) :]

    def receive(self) -> Any:
        return pickle.loads(self._read(int.from_bytes(self._read(_LENGTH_BYTES))))

    def _read(self, size: int) -> bytearray:
        rest = memoryview(data := bytearray(size))
        while rest:
            if not (count := self._incoming.readinto(rest)):
                raise EOFError
            rest = rest[count:]
        return data

    def close(self) -> None:
        self._incoming.close()
        self._outgoing.close()
