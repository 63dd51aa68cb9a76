"""A real installation for a test: its commands, its server, and calls to it."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import requests

from tests.serving import CHECKOUT, FROM_CHECKOUT, environment, serving


class Installation:
    def __init__(self, folder, **settings):
        folder.mkdir(exist_ok=True)
        self.data, self.log = folder / "data", folder / "log"
        self.settings = {"RULEWRIGHT_WORKERS": "2"} | settings

    def command(self, *arguments, program=FROM_CHECKOUT):
        variables = environment(self.data, **self.settings)
        return subprocess.run(
            [*program, *arguments], cwd=CHECKOUT, env=variables, capture_output=True, text=True
        )

    def token(self):
        made = self.command("token", "shop", "--role", "admin")
        assert made.returncode == 0, made.stderr
        return made.stdout.strip()

    @contextmanager
    def serving(self, token):
        with self.log.open("a") as log, serving(self.data, log=log, **self.settings) as server:
            yield Caller(server, token)


class Caller:
    """Each call has a connection of its own, so that calls spread over the workers."""

    def __init__(self, server, token):
        self.server = server
        self.headers = {"Authorization": f"Bearer {token}"}

    def call(self, method, path, json=None, headers=None, **more):
        headers = self.headers | (headers or {})
        return requests.request(
            method, self.server.url + path, json=json, headers=headers, timeout=60, **more
        )

    def get(self, path, **more):
        return self.call("GET", path, **more)

    def post(self, path, json=None, **more):
        return self.call("POST", path, json, **more)

    def publish(self, slug, text):
        """Gives the address at which it runs."""
        if self.post("/api/rulesets/", {"slug": slug, "source": text}).status_code != 201:
            self.call("PATCH", f"/api/rulesets/{slug}/", {"source": text}).raise_for_status()
        self.post(f"/api/rulesets/{slug}/publish/").raise_for_status()
        return f"/api/rulesets/{slug}/runs/"

    def run_ids(self, query=""):
        found, following = [], f"/api/runs/?page_size=500&{query}"
        while following:
            page = self.get(following.removeprefix(self.server.url)).json()
            found, following = found + [run["id"] for run in page["results"]], page["next"]
        return found


def together(clients, work):
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(work, range(clients)))
