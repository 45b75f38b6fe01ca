"""Reads the model notation into a tree. What a name means is its family's business."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from duckts.kernels.limits import MAX_MODEL_DEPTH, MAX_MODEL_LENGTH
from duckts.kernels.runtime import CallError


@dataclass(frozen=True)
class Call:
    """`name(arguments, key = value)(seasonal)[period] with suffix`; all but the name is optional."""

    name: str  # in lower case
    arguments: tuple[Node, ...] = ()
    keywords: dict[str, Node] = field(default_factory=dict)
    seasonal: tuple[Node, ...] | None = None
    period: float | None = None
    suffix: str | None = None  # such as 'with drift'

    def allow(self, arguments: int = 0, keywords: tuple[str, ...] = (), parts: tuple[str, ...] = ()) -> None:
        """Refuse more arguments than these, other keywords, and parts ('seasonal', ...) not listed."""
        if len(self.arguments) > arguments:
            most = f"at most {arguments}" if arguments else "no"
            named = f"; name each setting, as in {keywords[0]} = ..." if keywords else ""
            raise CallError(f"{self.name} takes {most} unnamed argument{'s' * (arguments != 1)}{named}")
        for keyword in self.keywords.keys() - set(keywords):
            takes = f"it takes {', '.join(keywords)}" if keywords else "it takes none"
            raise CallError(f"{self.name} has no setting '{keyword}'; {takes}")
        written = {"seasonal": "a second bracket", "period": "a [period]", "suffix": f"'{self.suffix}'"}
        for part, description in written.items():
            if getattr(self, part) is not None and part not in parts:
                raise CallError(f"{self.name} does not take {description}")


@dataclass(frozen=True)
class Range:
    low: float
    high: float


@dataclass(frozen=True)
class Weighted:
    weight: float
    node: Node


@dataclass(frozen=True)
class Sum:
    terms: tuple[Node, ...]


Node = Call | Range | Weighted | Sum | float

_NUMBER = re.compile(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?")
_NAME = re.compile(r"[a-z_][a-z0-9_]*")
_TOKEN = re.compile(rf"{_NUMBER.pattern}|{_NAME.pattern}|\S")


def parse(text: str) -> Node:
    if len(text) > MAX_MODEL_LENGTH:
        raise CallError(f"the text is longer than the limit of {MAX_MODEL_LENGTH:,} characters")
    reader = _Reader(text)
    node = reader.sum(depth=0)
    if reader.peek():
        raise reader.expected("the end")
    return node


def number(node: Node, what: str, low: float = -math.inf, high: float = math.inf) -> float:
    if not isinstance(node, float) or not low <= node <= high:
        bounds = f" from {low:g} to {high:g}" if math.isfinite(low) and math.isfinite(high) else ""
        raise CallError(f"{what} must be a number{bounds}")
    return node


def whole(node: Node, what: str, low: int, high: int) -> int:
    if not isinstance(node, float) or not node.is_integer() or not low <= node <= high:
        raise CallError(f"{what} must be a whole number from {low} to {high:,}")
    return int(node)


def word(node: Node, what: str, choices: tuple[str, ...]) -> str:
    """The choice that `node` spells, in any letter case."""
    for choice in choices:
        if node == Call(choice.lower()):
            return choice
    raise CallError(f"{what} must be one of {', '.join(choices)}")


def flag(node: Node, what: str) -> bool:
    return word(node, what, ("true", "false")) == "true"


def spell(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


class _Reader:
    def __init__(self, text: str) -> None:
        self.tokens = [*_TOKEN.findall(text.lower()), "", ""]  # the end, and room to peek past it
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead]

    def skip(self, token: str) -> bool:
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def require(self, token: str) -> None:
        if not self.skip(token):
            raise self.expected(f"'{token}'")

    def take(self, pattern: re.Pattern[str], what: str) -> str:
        if not pattern.fullmatch(token := self.peek()):
            raise self.expected(what)
        self.at += 1
        return token

    def expected(self, what: str) -> CallError:
        found = f"'{self.peek()[:20]}'" if self.peek() else "the end"
        return CallError(f"expected {what} but found {found}")

    def number(self) -> float:
        if not math.isfinite(value := float(self.take(_NUMBER, "a number"))):
            raise CallError("a number is too large")
        return value

    def sum(self, depth: int) -> Node:
        if depth > MAX_MODEL_DEPTH:
            raise CallError(f"brackets nest deeper than the limit of {MAX_MODEL_DEPTH}")
        terms = [self.term(depth)]
        while self.skip("+"):
            terms.append(self.term(depth))
        return Sum(tuple(terms)) if len(terms) > 1 else terms[0]

    def term(self, depth: int) -> Node:
        if not _NUMBER.fullmatch(self.peek()):
            return self.call(depth)
        value = self.number()
        if self.skip(":"):
            return Range(value, self.number())
        return Weighted(value, self.call(depth)) if self.skip("*") else value

    def call(self, depth: int) -> Call:
        name = self.take(_NAME, "a name or a number")
        keywords: dict[str, Node] = {}
        arguments = self.bracket(keywords, depth) if self.skip("(") else ()
        seasonal = self.bracket(keywords, depth) if self.skip("(") else None
        period = suffix = None
        if self.skip("["):
            period = self.number()
            self.require("]")
        if self.peek() in ("with", "without"):
            suffix = f"{self.take(_NAME, 'with')} {self.take(_NAME, 'mean, drift or constant')}"
        return Call(name, arguments, keywords, seasonal, period, suffix)

    def bracket(self, keywords: dict[str, Node], depth: int) -> tuple[Node, ...]:
        """The unnamed arguments up to the closing bracket. Named ones go into `keywords`."""
        arguments: list[Node] = []
        while not self.skip(")"):
            if self.peek(1) == "=":
                keyword = self.take(_NAME, "a setting's name")
                if keyword in keywords:
                    raise CallError(f"'{keyword}' is given twice")
                self.require("=")
                keywords[keyword] = self.sum(depth + 1)
            else:
                arguments.append(self.sum(depth + 1))
            if self.peek() != ")" and not self.skip(","):
                raise self.expected("',' or ')'")
        return tuple(arguments)
