"""How the pieces of an equation are spelt, in plain text and in LaTeX."""

import json
import re
from collections.abc import Iterable

from hyeto.models.gmdh.transfers import Transfer

_PLAIN_NAME = re.compile(r"[^\W\d]\w*(\[[\w+-]+\])?")
_FUNCTIONS = {"abs", "arctan", "clip", "cos", "exp", "ln", "round", "sin", "sqrt", "tan"}
_LATEX_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


class Notation:
    """Plain text."""

    times = "*"

    def name(self, name: str) -> str:
        """Spell a name that the user gave."""
        if _PLAIN_NAME.fullmatch(name) and name not in _FUNCTIONS:
            return name
        return json.dumps(name, ensure_ascii=not name.isprintable())

    def symbol(self, letters: str, number: int) -> str:
        return f"{letters}{number}"

    def number(self, value: float, digits: int) -> str:
        return f"{value:z.{digits}g}"

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{exponent}"

    def call(self, function: str, *arguments: str) -> str:
        return f"{function}({', '.join(arguments)})"

    def transfer(self, transfer: Transfer, argument: str) -> str:
        return transfer.text.replace("@", argument)

    def sum(self, terms: Iterable[tuple[float, list[str]]], digits: int) -> str:
        """Spell a sum of coefficients times factors, leaving out terms that are zero."""
        pieces = []
        for coefficient, factors in terms:
            size = self.number(abs(coefficient), digits)
            if coefficient:
                product = self.times.join(factors if size == "1" and factors else [size, *factors])
                pieces += ["-" if coefficient < 0 else "+", product]
        return pieces[0].strip("+") + " ".join(pieces[1:]) if pieces else "0"


class Latex(Notation):
    """LaTeX for maths mode, with amsmath."""

    times = r" \cdot "

    def name(self, name: str) -> str:
        printable = "".join(letter if letter.isprintable() else " " for letter in name)
        return rf"\text{{{printable.translate(_LATEX_ESCAPES)}}}"

    def symbol(self, letters: str, number: int) -> str:
        return f"{letters}_{{{number}}}"

    def number(self, value: float, digits: int) -> str:
        mantissa, _, exponent = super().number(value, digits).partition("e")
        return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa

    def power(self, base: str, exponent: int) -> str:
        return f"{base}^{{{exponent}}}"

    def call(self, function: str, *arguments: str) -> str:
        return super().call(rf"\operatorname{{{function}}}", *arguments)

    def transfer(self, transfer: Transfer, argument: str) -> str:
        return transfer.latex.replace("@", argument)


TEXT, LATEX = Notation(), Latex()
