"""The page that `reconcile` writes, in a browser."""

import re

from reconbench.bank_files.report_files import reconcile_page
from reconbench.verifier.periods import settle
from tests.verifier.periods.months import POLICY, line, month, row

MARKUP = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'


def test_the_page_fits_a_phone_and_prints_every_group(browser, tmp_path):
    rows = [row(n + 1, reference=f"INV-{n}") for n in range(300)]
    lines = [line(n + 1, narrative=f"INV-{n}") for n in range(300)]
    rows.append(row(-(10**20), "W" * 140, reference="ER-7781"))
    lines.append(line(-1, MARKUP, narrative="ER-7781 " + "x" * 5000, id="9" * 90))
    file = tmp_path / "page.html"
    file.write_text("".join(reconcile_page(settle(month(rows, lines), POLICY).report)), "utf-8")

    page, requests = browser.new_page(viewport={"width": 390, "height": 844}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    assert requests == [file.as_uri()]
    assert page.evaluate("[window.ran, document.documentElement.scrollWidth]") == [None, 390]
    assert MARKUP in page.inner_text("article.alert")
    page.emulate_media(media="print")
    assert len(re.findall("cites INV", page.inner_text("#plain"))) == 300
    page.close()
