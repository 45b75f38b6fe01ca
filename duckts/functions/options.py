"""Options, and the kinds of value that they take. Values arrive as JSON."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from duckts.kernels.runtime import CallError


class Kind(ABC):
    @property
    @abstractmethod
    def allowed(self) -> str:
        """Completes the sentence '<option> must be ...'."""

    @abstractmethod
    def read(self, value: Any) -> Any:
        """The value as an implementation takes it.

        Raises ValueError if it is not allowed, or CallError to say why in its own words.
        """


@dataclass(frozen=True)
class Option:
    name: str
    kind: Kind
    doc: str
    default: Any = None  # what NULL means, too
    required: bool = False

    def read(self, value: Any) -> Any:
        value = self.default if value is None else value
        if value is None and self.required:
            raise CallError(f"{self.name} is required, and must be {self.kind.allowed}")
        try:
            return None if value is None else self.kind.read(value)
        except CallError as error:
            raise CallError(f"{self.name}: {error}") from None
        except ValueError:
            raise CallError(f"{self.name} must be {self.kind.allowed}, not {_shown(value)}") from None


@dataclass(frozen=True)
class Whole(Kind):
    low: int
    high: int

    @property
    def allowed(self) -> str:
        return f"a whole number from {self.low:,} to {self.high:,}"

    def read(self, value: Any) -> int:
        _require(_is_number(value) and self.low <= value <= self.high and value == int(value))
        return int(value)


@dataclass(frozen=True)
class Number(Kind):
    """A finite number. `above` and `below` are open bounds, `at_least` and `at_most` closed."""

    above: float = -math.inf
    at_least: float = -math.inf
    below: float = math.inf
    at_most: float = math.inf

    @property
    def allowed(self) -> str:
        bounds = [f"{n.replace('_', ' ')} {b:,.15g}" for n, b in vars(self).items() if math.isfinite(b)]
        return f"a number {' and '.join(bounds)}".strip()

    def read(self, value: Any) -> float:
        _require(_is_number(value))
        _require(self.above < value < self.below and self.at_least <= value <= self.at_most)
        return float(value)


class Flag(Kind):
    allowed = "true or false"

    def read(self, value: Any) -> bool:
        _require(isinstance(value, bool))
        return value


class Text(Kind):
    allowed = "text"

    def read(self, value: Any) -> str:
        _require(isinstance(value, str))
        return value


class Choice(Kind):
    """One of some words, in any letter case."""

    def __init__(self, *words: str) -> None:
        self.words = words

    @property
    def allowed(self) -> str:
        return _one_of([f"'{word}'" for word in self.words])

    def read(self, value: Any) -> str:
        _require(isinstance(value, str) and value.strip().lower() in self.words)
        return value.strip().lower()


@dataclass(frozen=True)
class Several(Kind):
    """A list, read as a tuple. One item may stand for a list of it."""

    item: Kind
    most: int
    least: int = 1

    @property
    def allowed(self) -> str:
        return f"{self.item.allowed}, or a list of up to {self.most:,} of those"

    def read(self, value: Any) -> tuple[Any, ...]:
        items = value if isinstance(value, list | tuple) else [value]
        _require(self.least <= len(items) <= self.most)
        return tuple(self.item.read(item) for item in items)


class Either(Kind):
    def __init__(self, *kinds: Kind) -> None:
        self.kinds = kinds

    @property
    def allowed(self) -> str:
        return ", or ".join(kind.allowed for kind in self.kinds)

    def read(self, value: Any) -> Any:
        for kind in self.kinds:
            try:
                return kind.read(value)
            except CallError:
                raise
            except ValueError:
                continue
        raise ValueError(value)


class Level(Kind):
    """A confidence level, read as a fraction."""

    allowed = "a percentage above 0 and below 100, or a fraction below 1"

    def read(self, value: Any) -> float:
        level = Number(above=0, below=100).read(value)
        return level if level < 1 else level / 100


@dataclass(frozen=True)
class InputColumns(Kind):
    """Numeric columns beside the value, which reach the implementation as `batch.inputs`.

    The table form names them. The grouped form gives an expression, or for `many` a struct.
    `check` sees the option as a tuple of names, or None.
    """

    many: bool

    @property
    def allowed(self) -> str:
        return "a column's name, or a list of names" if self.many else "a column's name"

    def read(self, value: Any) -> tuple[str, ...]:
        names = value if self.many and isinstance(value, list) else [value]
        return tuple(Text().read(name) for name in names)


class TextColumn(Text):
    """Names a text column, in the table form only. The implementation gets each series' text, or None."""

    allowed = "a column's name"


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _one_of(words: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _shown(value: Any) -> str:
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
