"""The reports as Chromium lays them out."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest
from report.made_up import Results

import hyeto
from hyeto.report.html import render

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")

STATION = "<img src=x onerror=alert(1)><b>Kew</b>_Gardens_with_a_name_that_never_seems_to_end"
MODEL = "modwt(wavelet=sym4,level=3)+elm(units=35)"
PHONE, DESKTOP = 360, 1100

# Each report lies in a frame, as in a notebook; a headless window cannot be as narrow as a phone.
MEASURE = """<script>onload = () => {
  const measure = ({contentDocument: page}) => {
    const all = selector => [...page.querySelectorAll(selector)];
    const top = selector => page.querySelector(selector).getBoundingClientRect().top;
    all("details").forEach(details => details.open = true);
    const table = page.querySelector(".scroll");
    return {
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      hiddenOfFirstTable: table.scrollWidth - table.clientWidth,
      title: page.querySelector("h1").textContent,
      injected: all("b, img[onerror]").length,
      verdictTop: top(".verdicts"),
      sectionTop: top("section"),
      scales: all("img").map(image => image.width / image.naturalWidth),
    };
  };
  document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(measure));
}</script>"""


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("browser")
    results = Results([STATION], [MODEL, "climatology"], steps=800)
    pages = {
        "forecast": render(results.forecast_page()),
        "compare": render(results.compare_page()),
        "check": hyeto.check(results.record).html(),
    }
    views = [(name, width) for name in pages for width in (PHONE, DESKTOP)]
    frames = "".join(
        f'<iframe width="{width}" height="700" srcdoc="{html.escape(pages[name])}"></iframe>'
        for name, width in views
    )
    page = folder / "frames.html"
    page.write_text(f'<meta charset="utf-8">{MEASURE}<body>{frames}', encoding="utf-8")
    flags = (
        "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
        "--disable-component-update --disable-sync --hide-scrollbars --dump-dom"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [CHROMIUM, *flags.split(), *as_root, f"--user-data-dir={folder}/user", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, check=True, timeout=180).stdout.decode()
    found = json.loads(html.unescape(re.search("<body>(.*)</body>", dom, re.DOTALL)[1]))
    return dict(zip(views, found, strict=True))


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
@pytest.mark.parametrize("report", ["forecast", "compare", "check"])
def test_a_report_reads_well(measured, report, width):
    seen = measured[report, width]
    assert seen["overflow"] == 0
    assert seen["hiddenOfFirstTable"] == 0
    assert seen["verdictTop"] < min(seen["sectionTop"], 350)
    assert seen["title"].endswith(STATION)
    assert seen["injected"] == 0
    # A figure that failed to load has no scale. At 0.95, its 8-point labels are 10 pixels tall.
    assert len(seen["scales"]) >= 5
    assert all(scale and scale >= 0.95 for scale in seen["scales"])
