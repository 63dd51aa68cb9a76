"""Drools in a JVM inside this process, called through JPype. Each workload has its Java file here."""

import gc
import subprocess
from array import array
from collections.abc import Mapping
from importlib.metadata import PackageNotFoundError, distribution, files
from pathlib import Path
from shutil import which
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

from bench.contest import Engine
from bench.peers import Rows, rows_of

# A heap that never has to grow, with the collector that takes the least CPU time.
JVM_OPTIONS = ("-Xms2g", "-Xmx2g", "-Xmn1500m", "-XX:+UseSerialGC")
QUIET = "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn"

# The JVM reads a class when it first needs it.
_classes: list[TemporaryDirectory[str]] = []


def lacking() -> str | None:
    """What must be installed before Drools can run."""
    if not which("javac"):
        return "a JDK, 17 or later"
    try:
        distribution("drools-jpy")
        distribution("JPype1")
    except PackageNotFoundError as missing:
        return f"the package {missing.name}"
    return None


def version() -> str:
    with ZipFile(_jar()) as jar:
        facts = jar.read("META-INF/maven/org.drools/drools-core/pom.properties").decode()
    return facts.partition("version=")[2].split()[0]


def compiled(workload: str, *arguments: object) -> Any:
    """The `run` method of a workload's class. This starts the JVM, which a process can do only once."""
    import jpype

    _classes.append(folder := TemporaryDirectory())
    source = Path(__file__).with_name(f"{workload}.java")
    paths = ["-cp", _jar(), "-sourcepath", str(source.parent), "-d", folder.name]
    subprocess.run(["javac", "-proc:none", *paths, source], check=True)
    jpype.startJVM(*JVM_OPTIONS, QUIET, classpath=[_jar(), folder.name])
    # JPype has Python's collector set off Java's, which would be charged to whichever engine was running.
    gc.callbacks.clear()
    return jpype.JClass(workload)(*arguments).run


def in_bulk(workload: str, types: Mapping[str, str], wanted: str, *arguments: object) -> Engine:
    """Each type's facts cross to Java as one array of integers, and the answer comes back as one."""
    run = compiled(workload, *arguments)
    members = {name: names.split() for name, names in types.items()}

    def derive(facts: Mapping[str, Rows]) -> Rows:
        given = [_flat(rows, members[name]) for name, rows in facts.items()]
        return rows_of(array("i", bytes(memoryview(run(*given)))), members[wanted])

    return derive


def _flat(rows: Rows, members: list[str]) -> array[int]:
    return array("i", [row[member] for row in rows for member in members])


def _jar() -> str:
    return next(str(file.locate()) for file in files("drools-jpy") or () if file.suffix == ".jar")
