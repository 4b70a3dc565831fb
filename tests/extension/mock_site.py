"""Builds mock streaming pages in the markup that the Netflix adapter reads."""

import zlib
from html import escape

STYLE = """
body { margin: 0; padding: 24px 40px; font: 15px system-ui; color: #eee; background: #121217 }
h2 { margin: 18px 0 10px; font-size: 19px }
.grid, .row { display: grid; grid-template-columns: repeat(5, 1fr); gap: 10px }
.row { grid: auto / auto-flow 230px; overflow-x: auto }
a { display: block; color: inherit; text-decoration: none }
.poster { display: grid; place-items: end center; aspect-ratio: 16 / 9; box-sizing: border-box;
  padding: 10px; border-radius: 5px; font: 700 19px/1.1 Georgia, serif; text-align: center;
  text-shadow: 0 1px 5px #000 }
.previewModal--wrapper { position: fixed; inset: 40px auto auto 330px; z-index: 9; width: 620px;
  background: #22222a; border-radius: 8px; box-shadow: 0 0 60px #000 }
.previewModal--wrapper > :not(:first-child) { margin: 14px 20px }
.year, .duration, .maturity-number { margin-right: 12px }
"""
# As on a real site, a click on a card or on Play is handled by script and starts the film.
SCRIPT = """
window.played = [];
document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link) { event.preventDefault(); played.push(link.ariaLabel); }
}, true);
"""


def get_netflix_id(title):
    return str(zlib.crc32(title.encode()))


def build_poster(title):
    """Return a gradient poster whose colours are derived from `title`."""
    seed = zlib.crc32(title.encode())
    hue, x = seed % 360, 55 + seed % 35
    layers = (
        f"radial-gradient(90% 55% at 15% 105%, hsl({hue} 45% 12%) 99%, transparent)",
        f"radial-gradient(80% 65% at 85% 110%, hsl({hue} 40% 24%) 99%, transparent)",
        f"radial-gradient(circle at {x}% 42%, hsl({hue + 70} 90% 85%) 9%, transparent 9.6%)",
        f"linear-gradient(hsl({hue} 55% 38%), hsl({hue + 60} 75% 68%) 70%)",
    )
    return (
        f'<div class="poster" style="background-image: {", ".join(layers)}">{escape(title)}</div>'
    )


def build_card(title):
    return (
        f'<a data-uia="standard-card" aria-label="{escape(title)}"'
        f' href="/browse?jbv={get_netflix_id(title)}">{build_poster(title)}</a>'
    )


def build_grid(*titles, layout="grid"):
    return f'<div class="{layout}">{"".join(map(build_card, titles))}</div>'


def build_modal(title, year="", duration="1h 40m", label="", variant="detail"):
    return f"""
    <div class="previewModal--wrapper {variant}-modal">
      <div class="previewModal--player_container">
        {build_poster(title)}<img class="previewModal--boxart" alt="{escape(title)}" hidden>
      </div>
      <a data-uia="play-button" aria-label="Play" href="/watch/{get_netflix_id(title)}">▶ Play</a>
      <button data-uia="expand-to-detail-button" onclick="played.push('Expand')">Expand</button>
      <a href="/title/{get_netflix_id(title)}" aria-label="More" hidden></a>
      <div data-uia="previewModal--detailsMetadata">
        <span class="year">{year}</span><span class="duration">{duration}</span>
        <span class="maturity-number">{label}</span>
        <p>A ferry pilot finds that the last crossing of the night has one passenger too many.</p>
      </div>
    </div>"""


def build_billboard(title, *metadata):
    spans = " ".join(f"<span>{item}</span>" for item in metadata)
    return f"""
    <section data-uia="billboard" aria-label="Featured Content: {escape(title)}">
      <div style="width: 420px">{build_poster(title)}</div>
      <div data-uia="attributes-elements">{spans}</div>
      <a data-uia="play-video-button" aria-label="Play" href="#">▶ Play</a>
    </section>"""


def build_video():
    """Return an endless autoplaying video."""
    return """<video muted autoplay></video><script>{
      const canvas = document.createElement("canvas");
      setInterval(() => canvas.getContext("2d").fillRect(0, 0, 1, 1), 200);
      document.currentScript.previousElementSibling.srcObject = canvas.captureStream();
    }</script>"""


def build_page(*parts):
    return f"<!doctype html><style>{STYLE}</style><script>{SCRIPT}</script><body>{''.join(parts)}"


def locate_tile(page, title):
    return page.locator(f'[href="/browse?jbv={get_netflix_id(title)}"]')


def locate_badge(page, title):
    return locate_tile(page, title).locator("matinee-badge")


def open_card(page, title):
    locate_badge(page, title).get_by_role("button").click()
    return page.get_by_role("dialog")


def add_to_page(page, html):
    page.evaluate("html => document.body.insertAdjacentHTML('beforeend', html)", html)
