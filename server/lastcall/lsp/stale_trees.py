"""Frees the syntax trees of past edits.

Python's collector goes by the number of objects, and a cycle of a few can keep megabytes of tree alive.
"""

import asyncio
import gc

# A tree takes some twenty times the memory of its text.
_TEXT_BYTES_BETWEEN_COLLECTIONS = 1 << 20
# A full collection also goes through the libraries' summaries, and takes several keystrokes' time.
_COLLECTIONS_BETWEEN_FULL_ONES = 10
# Long enough for the diagnostics to go first.
_DELAY_SECONDS = 0.005


class StaleTrees:
    def __init__(self) -> None:
        self._text_bytes = 0
        self._collections = 0

    def add(self, text_bytes: int) -> None:
        self._text_bytes += text_bytes
        if self._text_bytes >= _TEXT_BYTES_BETWEEN_COLLECTIONS:
            self._text_bytes = 0
            self._collections += 1
            generation = 1 if self._collections % _COLLECTIONS_BETWEEN_FULL_ONES else 2
            asyncio.get_running_loop().call_later(_DELAY_SECONDS, gc.collect, generation)
