"""The page, used in headless Chromium as a person would use it."""

import os
import re
import shutil
from fnmatch import fnmatchcase

import pytest

from support import Project, devlibs, run, variant_folder

pytestmark = pytest.mark.real_tools
LONG = "a_function_whose_name_goes_on" + "_and_on" * 9
ODD = "</script><b>[x]"
SWAPS = [f"swap_{number:03}" for number in range(150)]
SWAP = "int {}(int x) {{ return swap(x); }}\n"
BASE = f"""
    int permute(int, int, int, int, _Bool, _Bool) __asm("llvm.amdgcn.permlanex16.i32");
    int swap(int x) {{ return permute(x, x, 0, 0, 0, 0); }}
    __attribute__((noinline)) static double series(double x, double y, double z) {{
      return ((x * y + z) * (x - z) + y) / (x * z - y); }}
    double wrapper(double x, double y, double z) {{ return series(x, y, z); }}
    int through(int (*f)(int)) {{ return f(1) + 1; }}
    int {LONG}(void) {{ return 1; }}
    int odd(void) __asm("{ODD}"); int odd(void) {{ return 2; }}
"""
TOP = """double wrapper(double, double, double); int swap(int);
    double twice(double x, double y) { return wrapper(x, y, x) + wrapper(y, x, y); }
"""
NAMES = [ODD, LONG, "swap", "through", "wrapper", *SWAPS, "twice"]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
ARGUMENTS = [*QUIET, "--disable-smooth-scrolling"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """gfx90a lacks every swap. Only gfx1100 wave32 is verified."""
    project = Project(tmp_path_factory.mktemp("paged"))
    project.matrix("gfx90a: [64], gfx1100: [32, 64], gfx1101: [32]", "name: demo\nversion: 1.2.0")
    project.library({"base.c": BASE}, name="base")
    project.library({"top.c": TOP + "".join(map(SWAP.format, SWAPS))}, "needs: [base]", name="top")
    project.build()
    environment = os.environ | {"DEVLIBS_CACHE": str(project.root / "cache")}
    devlibs("verify", "--dist", project.dist, "--target=gfx1100", "--wave=32", env=environment)
    devlibs("report", "--dist", project.dist, "--html", project.root / "page.html", env=environment)
    return project


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "these tests need chromium on PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=ARGUMENTS)


@pytest.fixture
def page(browser, built):
    context = browser.new_context(viewport={"width": 1024, "height": 700}, offline=True)
    page, faults = context.new_page(), []
    page.set_default_timeout(20_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: faults.append(message.text))
    opened(page, (built.root / "page.html").as_uri())
    yield page
    context.close()
    assert not faults


def opened(page, address):
    page.goto("about:blank")
    page.goto(address)
    page.get_by_text("Pick a row").wait_for()


def after_drawing(page):
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def in_view(page):
    """The names of the rows that can be seen whole, below the headings."""
    after_drawing(page)
    return page.evaluate("""() => {
      const view = document.getElementById("viewport");
      const top = view.querySelector("thead").getBoundingClientRect().bottom;
      const bottom = view.getBoundingClientRect().top + view.clientHeight;
      return [...view.querySelectorAll("tbody tr")].filter((row) => {
        const box = row.getBoundingClientRect();
        return box.top >= top - 1 && box.bottom <= bottom + 1;
      }).map((row) => row.querySelector("code").textContent);
    }""")


def count(page):
    return int(page.inner_text("#status").split()[0].replace(",", ""))


def figures(page, name, variant="gfx1100 wave32"):
    page.fill("#functions", name)
    page.keyboard.press("Enter")
    assert page.inner_text("#name") == name
    line = page.locator("#figures tr", has_text=variant).locator("th, td").all_inner_texts()
    return dict(zip(page.locator("#figures thead th").all_inner_texts(), line, strict=False))


@pytest.mark.parametrize("focus", ["#functions", "#viewport"])
def test_paging_shows_every_row(page, focus):
    page.check("#missing")
    page.focus(focus)
    for key in ("PageDown", "PageUp"):
        seen = set(in_view(page))
        for _ in range(count(page) // len(seen)):
            page.keyboard.press(key)
            seen.update(in_view(page))
        assert seen == {"swap", *SWAPS}


def test_the_browsers_own_paging_skips_no_row_either(page):
    page.focus("#viewport")
    first = in_view(page)
    page.keyboard.press("Space")
    page.locator("#matrix code").get_by_text(first[0], exact=True).wait_for(state="detached")
    assert 0 < NAMES.index(in_view(page)[0]) <= len(first)


def test_a_tooltip_follows_the_row_under_the_pointer(page):
    box = page.locator("#matrix tbody tr").nth(2).locator("td").first.bounding_box()
    point = [box["x"] + 5, box["y"] + 10]
    page.mouse.move(*point)
    page.mouse.wheel(0, 440)
    page.locator("#matrix code", has_text="swap_030").wait_for()
    name, title = page.evaluate("""(point) => { const cell = document.elementFromPoint(...point);
      return [cell.parentNode.querySelector("code").textContent, cell.title] }""", point)  # fmt: skip
    assert name in SWAPS and title.startswith(f"{name} in gfx90a wave64: left out: ")


def test_enter_and_the_arrows_pick_and_a_new_search_drops_the_old_function(page):
    page.keyboard.type("swap_01")
    page.keyboard.press("Enter")
    for _ in range(3):
        page.keyboard.down("ArrowDown")
    page.keyboard.up("ArrowDown")
    assert page.inner_text("#name") == "swap_013" and "swap_013" in page.evaluate("location.hash")
    page.keyboard.type("3")
    assert page.is_visible("#panel")
    page.fill("#functions", "wrapper")
    assert not page.is_visible("#panel")


def test_the_panels_title_and_headings_stay_in_view(page):
    page.set_viewport_size({"width": 1024, "height": 300})
    figures(page, "twice")
    before = [page.locator(part).first.bounding_box() for part in ("#name", "#figures th")]
    assert page.eval_on_selector("#figures", "part => (part.scrollTop = 999, part.scrollTop)") > 0
    assert [page.locator(part).first.bounding_box() for part in ("#name", "#figures th")] == before


def test_a_long_name_is_shown_whole_and_can_be_copied(page):
    name = page.locator("#matrix tbody th", has_text=LONG)
    assert name.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    name.locator("code").dblclick(position={"x": 20, "y": 5})
    assert page.evaluate("String(getSelection())") == LONG
    page.click("#copy")
    page.get_by_role("button", name="Copied").wait_for()
    page.focus("#variants")
    page.keyboard.press("Control+V")
    assert page.input_value("#variants") == LONG


def test_patterns_match_as_on_the_command_line(page):
    for pattern in ["swap_1*", "*ra*", "swap_0?7", "swap_[!0]4[2-5]", "*[[]x]", "wap*", "*" * 40 + "_*" * 20 + "z"]:  # fmt: skip
        page.fill("#functions", pattern)
        assert count(page) == sum(fnmatchcase(name, pattern) for name in NAMES), pattern
    page.fill("#functions", "TOP 14 swap, script")
    assert in_view(page) == [ODD, *(name for name in SWAPS if "14" in name)]


def test_an_empty_result_names_the_control_at_fault(page):
    page.fill("#functions", "wrapper")
    page.check("#missing")
    assert "Untick" in page.inner_text("#empty")
    page.select_option("#library", "top")
    assert "other libraries have 1" in page.inner_text("#empty")
    page.fill("#functions", "rap*")
    assert "must cover the whole name" in page.inner_text("#empty")
    page.fill("#variants", "gfx7")
    assert "No variant matches" in page.inner_text("#empty")


def test_the_page_names_its_set_and_its_address_holds_the_view(page):
    assert page.title().startswith("demo 1.2.0") and "LLVM 22" in page.inner_text("h1")
    page.fill("#variants", "gfx90a, wave32")
    page.select_option("#show", "vgprs")
    page.select_option("#library", "top")
    page.check("#missing")
    figures(page, "swap_140")
    page.fill("#functions", "swap*")
    before = page.inner_text("body"), in_view(page)
    opened(page, address := page.url)
    assert (page.inner_text("body"), in_view(page)) == before and "swap_140" in before[1]
    page.goto(address.partition("#")[0] + "#functions=twice&library=none&pick=none")
    assert in_view(page) == ["twice"] and not page.is_visible("#panel")


def disassembled(built, library, folder):
    """Each function's instructions, and the size of the member that holds it, by LLVM's tools."""
    (folder := folder / library).mkdir()
    run(
        "llvm-ar-22", "x", variant_folder(built.dist, "gfx1100", 32) / f"lib{library}.a", cwd=folder
    )
    found = {}
    for member in [path for path in folder.iterdir() if not path.name.startswith("devlibs.")]:
        run("llc-22", "-O2", "-mcpu=gfx1100", "-filetype=obj", member, "-o", code := folder / "o")
        listing = run("llvm-objdump-22", "-d", code)
        # Each function ends at its return or its tail call, and padding follows.
        for name, body in re.findall(r"(?ms)^\w+ <(.*?)>:\n(.*?s_setpc_b64.*?\n)", listing):
            found[name] = body.splitlines(), member.stat().st_size
    return found


def test_a_calls_cost_is_that_of_all_the_code_that_it_reaches(page, built, tmp_path):
    code = disassembled(built, "base", tmp_path) | disassembled(built, "top", tmp_path)
    (series,) = (name for name in code if "series" in name)
    for name, callees in {"swap": [], "wrapper": [series], "twice": ["wrapper", series]}.items():
        lines = [line for each in (name, *callees) for line in code[each][0]]
        text = " ".join(line.partition("//")[0] for line in lines)
        shown = {key: text.replace(",", "") for key, text in figures(page, name).items()}
        assert shown["instructions"] == str(len(lines)), name
        assert shown["own instructions"] == str(len(code[name][0]))
        assert shown["callees"] == str(len(callees))
        assert shown["code bytes"] == str(
            4 * sum(len(line.partition("//")[2].split()) - 1 for line in lines)
        )
        assert shown["VGPRs"] == str(1 + max(map(int, re.findall(r"\bv(?:\[\d+:)?(\d+)", text))))
        assert shown["member bytes"] == str(code[name][1])
    assert figures(page, "through")["instructions"].endswith("+")
    # This variant has the same archive, and was not verified.
    assert figures(page, "twice", "gfx1101 wave32")["instructions"] == "\N{EN DASH}"


def test_the_sizes_and_counts_are_those_of_the_files(page, built):
    page.click("#totals")
    for target, wave in [("gfx90a", 64), ("gfx1100", 32)]:
        folder = variant_folder(built.dist, target, wave)
        symbols = run("llvm-nm-22", "--defined-only", "-g", "-j", *folder.glob("*.a")).splitlines()
        exports = len(set(symbols) & set(NAMES))
        sizes = [sum((folder / form.format(name)).stat().st_size for name in ("base", "top")) for form in ("lib{}.a", "{}.bc")]  # fmt: skip
        shown = page.locator("#figures tr", has_text=f"{target} wave{wave}").locator("td")
        assert shown.all_inner_texts() == [
            f"{n:,}" for n in (exports, len(NAMES) - exports, *sizes)
        ]
