"""Time the report page in headless Chromium: python bench/report_page.py PAGE.html

The figures are CPU time on the page's main thread.
"""

import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
DRAWN = "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"


def main(path: Path) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1600, "height": 900}, offline=True)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def used() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return next(each["value"] for each in metrics if each["name"] == "TaskDuration")

        def milliseconds(action: Callable[[str], object], argument: str) -> float:
            before = used()
            action(argument)
            while not page.title().endswith(" devlibs report"):
                page.evaluate(DRAWN)
            page.evaluate(DRAWN)
            return (used() - before) * 1000

        opening = milliseconds(page.goto, path.absolute().as_uri())
        paging = median(milliseconds(page.keyboard.press, "PageDown") for _ in range(9))
        typing = median(milliseconds(page.keyboard.press, key) for key in "__ocml_si")
    print(f"{path.stat().st_size / 1e6:.1f} MB; opening {opening:.0f} ms; ", end="")
    print(f"Page Down {paging:.0f} ms; a key in the filter {typing:.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
