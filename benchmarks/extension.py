"""The extension on a page of 1,000 cards, in real Chromium, with a child's profile active."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from benchmarks.common import print_row
from ratings.web.extension_zips import read_packaged_file
from tests.extension.chromium import EXTENSION_DIR, build_profile, launch_chromium
from tests.extension.mock_site import build_grid, build_page, locate_badge
from tests.extension.stub_server import build_levels, run_stub_server

TITLES = [f"Film {index}" for index in range(1000)]
SCROLL_STEP = 120
SCRIPT_EVENTS = {"FunctionCall", "RunMicrotasks", "EvaluateScript"}
COUNT_VISIBLE_CARDS_JS = """[...document.querySelectorAll("a")]
    .filter(card => card.getBoundingClientRect().top < innerHeight).length"""

Event = dict[str, Any]


@contextmanager
def record_trace(browser: Any) -> Iterator[list[Event]]:
    events: list[Event] = []
    finished: list[Event] = []
    devtools = browser.context.new_cdp_session(browser.control_page)
    devtools.on("Tracing.dataCollected", lambda chunk: events.extend(chunk["value"]))
    devtools.on("Tracing.tracingComplete", lambda event: finished.append(event))
    categories = "-*,devtools.timeline,disabled-by-default-devtools.timeline,v8.execute"
    devtools.send("Tracing.start", {"categories": categories})
    yield events
    devtools.send("Tracing.end")
    browser.wait_until(lambda: finished)


def find_script_tasks(events: list[Event]) -> list[Event]:
    """Return main-thread tasks that ran a script. The page's only script is an idle listener."""
    first = next(event for event in events if "content/overlay.js" in str(event.get("args")))
    timed_events = [
        event
        for event in events
        if (event["pid"], event["tid"]) == (first["pid"], first["tid"]) and "dur" in event
    ]
    script_times = [event["ts"] for event in timed_events if event["name"] in SCRIPT_EVENTS]
    # Parsing the page's HTML triggers the extension's observer, but is not the extension's cost.
    parse_times = [event["ts"] for event in timed_events if event["name"] == "ParseHTML"]

    def contains_any(task: Event, timestamps: list[int]) -> bool:
        return any(0 <= timestamp - task["ts"] <= task["dur"] for timestamp in timestamps)

    tasks = [event for event in timed_events if event["name"] == "RunTask" and event["dur"] > 200]
    return [
        task
        for task in tasks
        if contains_any(task, script_times) and not contains_any(task, parse_times)
    ]


def scroll_to_end(page: Any) -> None:
    for _ in range(math.ceil(page.evaluate("document.body.scrollHeight") / SCROLL_STEP)):
        page.mouse.wheel(0, SCROLL_STEP)
        page.wait_for_timeout(25)
    locate_badge(page, TITLES[-1]).wait_for()


def get_sizes_kb(*patterns: str) -> list[float]:
    paths = [path for glob in patterns for path in EXTENSION_DIR.glob(glob)]
    return [len(read_packaged_file(path)) / 1000 for path in paths]


def main() -> None:
    print_row("Measure", "Result")
    print_row("---", "---")
    html = build_page(build_grid(*TITLES))
    with run_stub_server() as server, launch_chromium() as browser:
        for index, title in enumerate(TITLES):
            rating = ("PG", "PG-13", "R")[index % 3]
            server.add_answer("predicted", title, rating, topics=build_levels(0, 1, 1, 0, 1))
        browser.reset_state(server.url)
        browser.set_active_profiles(build_profile("Ada", "PG-13"))

        with record_trace(browser) as events:
            page = browser.open_page(html)
            locate_badge(page, TITLES[0]).wait_for()
            page.wait_for_timeout(1000)
            initial_counts = len(server.lookups), len(server.queries)
            visible_count = page.evaluate(COUNT_VISIBLE_CARDS_JS)
            scroll_to_end(page)
        screen_count = page.evaluate("Math.ceil(document.body.scrollHeight / innerHeight)")
        request_count = len(server.lookups)
        print_row(
            f"Opening, {visible_count} cards on screen",
            "{} request, {} titles".format(*initial_counts),
        )
        print_row(
            f"Scrolling all {screen_count} screens",
            f"{request_count} requests, {len(server.queries)} titles",
        )

        page.close()
        scroll_to_end(browser.open_page(html))
        print_row(
            "The same again, within the cache's life",
            f"{len(server.lookups) - request_count} requests",
        )

    tasks = find_script_tasks(events)
    wall, cpu = (max(task.get(clock, 0) for task in tasks) / 1000 for clock in ("dur", "tdur"))
    print_row("Longest task", f"{wall:.0f} ms ({cpu:.0f} ms of CPU time)")
    shared, adapters = sum(get_sizes_kb("badge/*", "content/*")), get_sizes_kb("sites/*")
    print_row("Content script on one site, as zipped", f"{shared + max(adapters):.1f} KB at most")
    print_row("Content script with all ten adapters", f"{shared + sum(adapters):.1f} KB")


if __name__ == "__main__":
    main()
