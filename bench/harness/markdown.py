"""Print Markdown tables that also line up on a terminal."""

from collections.abc import Sequence


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[str]],
                text_columns: int = 1) -> None:
    """The first `text_columns` are aligned left, and the figures after them right."""
    if not rows:
        return
    widths = [max(3, *map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * width if index < text_columns else "-" * (width - 1) + ":"
            for index, width in enumerate(widths)]
    print(f"### {title}\n")
    for row in (header, rule, *rows):
        cells = [cell.ljust(width) if index < text_columns else cell.rjust(width)
                 for index, (cell, width) in enumerate(zip(row, widths))]
        print(f"| {' | '.join(cells)} |")
    print(flush=True)
