"""A host module. Letters go to a file, which the server's processes and the test can all see."""

import os
import time
from os import getcwd  # noqa: F401 (what a host module only imports must be out of a rule's reach)
from pathlib import Path


def Score(name):
    return 700 + len(name)


def SendLetter(name):
    with Path(os.environ["LETTERS"]).open("a") as letters:
        letters.write(name + "\n")
    time.sleep(0.2)


class Account:
    def __init__(self, Owner):
        self.Owner = Owner
        self.notes = self

    def Close(self):
        SendLetter(f"closed {self.Owner}")
