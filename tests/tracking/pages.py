import html
import re

RULESET_PAGES = ["runs/", "dashboard/", "network/", "tuning/", "recording/"]


def every_page_of(client, run):
    """The text of each page and export that links lead to from the run's own page, by address."""
    start = run.get_absolute_url()
    waiting, pages = [start, start + "timeline/?detail=everything"], {}
    waiting += [f"/rulesets/{run.ruleset.slug}/{name}" for name in RULESET_PAGES]
    while waiting:
        if (address := waiting.pop()) not in pages:
            response = client.get(address)
            assert response.status_code == 200, address
            pages[address] = html.unescape(response.text)
            waiting += re.findall(rf'(?:href|hx-get)="({start}[^"#]*)', pages[address])
    return pages
