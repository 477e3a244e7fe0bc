from typing import NamedTuple


class Row(NamedTuple):
    """One measurement beside its target."""

    work: str
    measured: str
    target: str
    met: bool

    def __str__(self) -> str:
        return f"| {self.work} | {self.measured} | {self.target} | {'met' if self.met else 'MISSED'} |"
