"""A bar chart as SVG."""

from html import escape

_WIDTH, _LABELS, _BARS, _ROW = 640, 170, 410, 28


def bars(title, ratios):
    """The baseline and the peers, whose names hold `grep` or a colon, are grey."""
    scale = _BARS / max(ratios.values())
    height = _ROW * (len(ratios) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}"'
        f' width="{_WIDTH}" font-family="sans-serif" font-size="14" role="img">',
        f'<title>{escape(title)}</title><rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="26" font-weight="bold">{escape(title)}</text>',
    ]
    for row, (name, ratio) in enumerate(ratios.items()):
        top, length = _ROW * row + 44, ratio * scale
        colour = "#9aa0a6" if "grep" in name or ":" in name else "#3b6fd4"
        parts += [
            f'<text x="{_LABELS - 8}" y="{top + 15}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LABELS}" y="{top}" width="{length:.0f}" height="20" fill="{colour}"/>',
            f'<text x="{_LABELS + length + 6:.0f}" y="{top + 15}">{ratio:.1f}×</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
