"""The chart of frame ratios."""

from html import escape

from rows import Row

LEFT, TOP, STEP, WIDTH = 120, 58, 26, 520


def make_ratio_chart(default: list[Row], thorough: list[Row]) -> str:
    max_ratio = int(max(row.ratio for row in default + thorough)) + 1
    bottom = TOP + STEP * len(default)

    def x(ratio: float) -> float:
        return round(LEFT + WIDTH * ratio / max_ratio, 1)

    def text(left: float, y: float, words: str, anchor: str = "start") -> str:
        return f'<text x="{left}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    def bar(y: float, height: int, ratio: float, color: str) -> str:
        return (
            f'<rect x="{LEFT}" y="{y}" width="{x(ratio) - LEFT:.1f}" height="{height}" '
            f'fill="{color}"/>'
        )

    parts = [
        text(LEFT, 22, "The plain frame: how many times as fast as Embree's best"),
        text(LEFT, 42, "Dark: the default tree. Light: the thorough one."),
    ]
    for tick in range(1, max_ratio + 1):
        parts.append(f'<path d="M{x(tick)} {TOP - 4}V{bottom}" stroke="#ccc"/>')
        parts.append(text(x(tick), bottom + 16, "Embree" if tick == 1 else f"{tick}x", "middle"))
    for index, (quick, better) in enumerate(zip(default, thorough)):
        y = TOP + STEP * index
        parts += [
            text(LEFT - 8, y + 14, quick.case, "end"),
            bar(y, 13, quick.ratio, "#2f5d8c"),
            bar(y + 13, 7, better.ratio, "#a9c4df"),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{LEFT + WIDTH + 30}" '
        f'height="{bottom + 28}" font-family="sans-serif" font-size="13">\n'
        '<rect width="100%" height="100%" fill="white"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
