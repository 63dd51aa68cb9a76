from collections.abc import Callable


class Spares[T]:
    """Things that cost time to make and serve one thread at a time. The one used last is lent first."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        self._idle: list[T] = []
        self.give_back = self._idle.append

    def take(self) -> T:
        try:
            return self._idle.pop()
        except IndexError:
            return self._make()
