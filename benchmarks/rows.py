from typing import NamedTuple


class Row(NamedTuple):
    """One measurement, as a row of a Markdown table."""

    work: str
    measured: str

    def __str__(self) -> str:
        return f"| {self.work} | {self.measured} |"
