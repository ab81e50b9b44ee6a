"""`report` and `diff` against a Python that only parses their files; the page in Chromium."""

import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from bench.harness import DEVLIBS, Row, race
from playwright.sync_api import sync_playwright

PEER = "parsing the manifests"
PARSE = """import json, pathlib, sys
for root in sys.argv[1:]:
    paths = {path.stat().st_ino: path for path in pathlib.Path(root).glob("*/*/*/*.json")}
    for path in paths.values(): json.loads(path.read_bytes())"""
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
DRAWN = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def rows(work: Path, dist: Path, notes: list[str]) -> Iterator[Row]:
    floor, report = (sys.executable, "-c", PARSE, dist), (DEVLIBS, "report", f"--dist={dist}")
    yield race("report", report, PEER, floor)
    yield race("report --html", (*report, "--html", page := work / "report.html"), PEER, floor)
    yield race("diff", (DEVLIBS, "diff", dist, dist), PEER, (*floor, dist))
    notes.append(_in_chromium(page))


def _in_chromium(path: Path) -> str:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1600, "height": 900}, offline=True)
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def used() -> float:
            metrics = devtools.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        def milliseconds(action: Callable[[str], object], argument: str) -> float:
            before = used()
            action(argument)
            while not page.title().endswith(" devlibs report"):
                page.evaluate(DRAWN)
            page.evaluate(DRAWN)
            return (used() - before) * 1000

        opening = milliseconds(page.goto, path.as_uri())
        paging = median(milliseconds(page.keyboard.press, "PageDown") for _ in range(9))
        typing = median(milliseconds(page.keyboard.press, key) for key in "__ocml_si")
    return (
        f"The report page is {path.stat().st_size / 1e6:.1f} MB. Chromium's main thread takes "
        f"{opening:.0f} ms to open it, {paging:.0f} ms for a Page Down and {typing:.0f} ms for a "
        "key in the filter"
    )
