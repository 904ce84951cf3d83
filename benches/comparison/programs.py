"""Installs the peers, and builds the programs of ours that are not ready-made."""

import sys
from dataclasses import dataclass

from .workspace import Workspace


@dataclass(frozen=True)
class Package:
    """A source of programs. Its scripts run in the work folder."""

    name: str
    programs: tuple[str, ...]
    install: str
    version: str = ""
    """Prints the installed version and fails if there is none. Without it, always installs."""


def _debian(name: str, *programs: str) -> Package:
    return Package(
        name,
        programs,
        f"$([ $EUID = 0 ] || echo sudo) apt-get install --yes {name}",
        f"dpkg-query --show -f '${{db:Status-Status}} ${{Version}}' {name}"
        " | grep '^installed' | cut -d ' ' -f 2",
    )


def _conda(name: str, version: str, *programs: str) -> Package:
    return Package(
        name,
        programs,
        "micromamba $([ -d peers/conda-meta ] && echo install || echo create)"
        f' --yes --prefix "$WORK/peers" --channel conda-forge {name}={version}',
        f"test -x peers/bin/{programs[0]};"
        f" ls peers/conda-meta/{name}-[0-9]* | rev | cut -d - -f 2 | rev",
    )


def _closures(feature: str) -> str:
    return (
        f'cargo install --force --path "$CHECKOUT/benches/closures" --features {feature}'
        ' --target-dir "$WORK/target" --root "$WORK/built"'
    )


_OWN_WORDCOUNT = """
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$outside"
tabmill new own-wordcount --from wordcount
cargo install --force --path own-wordcount --target-dir "$WORK/target" --root "$WORK/built"
"""

_PEERS = (
    _conda("duckdb-cli", "1.5.1", "duckdb"),
    _conda("ripgrep", "15.2.0", "rg"),
    _conda("tsv-utils", "2.2.3", "tsv-summarize", "tsv-select", "tsv-filter", "csv2tsv"),
    _debian("coreutils", "cat", "dd", "sort", "uniq"),
    _debian("datamash", "datamash"),
    _debian("mawk", "mawk"),
    Package(
        "xan",
        ("xan",),
        'cargo install --locked --root "$WORK/crates" xan@0.61.0',
        "crates/bin/xan --version",
    ),
    Package(
        "efflux",
        ("efflux-mapper", "efflux-reducer"),
        _closures("efflux"),
        "test -x built/bin/efflux-mapper;"
        """ sed -n 's/^efflux.*"=\\(.*\\)".*/\\1/p' "$CHECKOUT/benches/closures/Cargo.toml" """,
    ),
    Package(
        "Hadoop",
        ("hadoop",),
        '"$CHECKOUT/scripts/test-hadoop" install "$WORK/hadoop-home"',
        "basename -s .jar $(ls hadoop-home/share/hadoop/tools/lib) | cut -d - -f 3 | grep .",
    ),
)

_SUPPORT = (
    _debian("bible-kjv", "bible"),
    _debian("dict-gcide", "gcide.dict.dz"),
    _debian("fortunes-ru", "ru"),
    _debian("fortunes-zh", "chinese"),
    _debian("time", "time"),
    Package("the closure tasks", ("closure-mapper", "closure-reducer"), _closures("tabmill")),
    Package("a copy of word count", ("own-wordcount",), _OWN_WORDCOUNT),
)


class Installer:
    """Provides each package at most once a run."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._provided: set[Package] = set()
        self.versions: dict[str, str] = {}
        """The version of each peer provided so far."""

    def provide(self, words: set[str]) -> None:
        """Installs whichever of these words name a program that is not there yet."""
        for package in _PEERS + _SUPPORT:
            if package in self._provided or words.isdisjoint(package.programs):
                continue
            if not self._version(package):
                print(f"installing {package.name}", file=sys.stderr)
                self._workspace.shell(package.install, self._workspace.root)
            self._provided.add(package)
            if package in _PEERS:
                self.versions[package.name] = self._version(package)

    def _version(self, package: Package) -> str:
        if not package.version:
            return ""
        script = f"set +e; (set -e; {package.version}); true"
        return self._workspace.shell(script, self._workspace.root).decode().strip()
