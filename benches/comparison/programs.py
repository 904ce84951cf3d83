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
    version: str
    """Prints the installed version, and fails if there is none."""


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


def _pypi(name: str, package: str, version: str, program: str) -> Package:
    folder = f"python/lib/*/site-packages/{package.replace('-', '_')}-{version}.dist-info"
    return Package(
        name,
        (program,),
        f"python3 -m venv python; python/bin/pip install --quiet {package}=={version}",
        f"test -d {folder}; echo {version}",
    )


_INSTALL = 'cargo install --force --target-dir "$BUILD/target" --root "$BUILD"'


def _closures(feature: str) -> str:
    return f'{_INSTALL} --path "$SOURCE/benches/closures" --features {feature}'


def _on_our_crate(name: str, programs: tuple[str, ...], install: str) -> Package:
    """Tasks that are built again whenever `tabmill` has changed."""
    stamp, checksum = f'"$BUILD/{programs[0]}.stamp"', 'cksum <"$(command -v tabmill)"'
    return Package(
        name,
        programs,
        f"{install}; {checksum} >{stamp}",
        f"{checksum} | cmp -s - {stamp}; echo built",
    )


_OWN_WORDCOUNT = f"""
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$outside"
tabmill new own-wordcount --from wordcount
{_INSTALL} --path own-wordcount"""

_PEERS = (
    _pypi("ClickHouse (chdb-core)", "chdb-core", "26.12.0", "clickhouse"),
    _pypi("DataFusion", "datafusion", "55.0.0", "datafusion"),
    _pypi("DuckDB", "duckdb", "2.0.1", "duckdb"),
    _pypi("Polars", "polars", "2.2.0", "polars"),
    _pypi("Spark", "pyspark", "4.3.0", "spark.py"),
    _pypi("cramjam", "cramjam", "2.15.1", "blocks.py"),
    _conda("ripgrep", "15.2.0", "rg"),
    _conda("tsv-utils", "2.2.3", "tsv-summarize", "tsv-select", "tsv-filter", "csv2tsv"),
    _debian("coreutils", "cat", "dd", "sort", "uniq"),
    _debian("datamash", "datamash"),
    _debian("lbzip2", "lbzip2"),
    _debian("mawk", "mawk"),
    _debian("zstd", "zstd"),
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
        'test -x "$BUILD/bin/efflux-mapper";'
        """ sed -n 's/^efflux.*"=\\(.*\\)".*/\\1/p' "$CHECKOUT/benches/closures/Cargo.toml" """,
    ),
    Package(
        "Hadoop",
        ("hadoop", "yarn"),
        '"$CHECKOUT/scripts/test-hadoop" install "$WORK/hadoop-home"',
        "basename -s .jar hadoop-home/share/hadoop/common/lib/hadoop-common-[0-9]*.jar"
        " | cut -d - -f 3 | grep '^[0-9]'",
    ),
)

_SUPPORT = (
    _debian("bible-kjv", "bible"),
    _debian("dict-gcide", "gcide.dict.dz"),
    _debian("fortunes-ru", "ru"),
    _debian("fortunes-zh", "chinese"),
    _debian("time", "time"),
    _pypi("tpchgen-cli", "tpchgen-cli", "4.0.0", "tpchgen-cli"),
)

_TASKS = (
    _on_our_crate(
        "the closure tasks", ("closure-mapper", "closure-reducer", "own-mean"), _closures("tabmill")
    ),
    _on_our_crate("a copy of word count", ("own-wordcount",), _OWN_WORDCOUNT),
)


def is_among(peer: str, words: set[str]) -> bool:
    """Whether any of the words is a program of the peer of that name."""
    return any(each.name == peer and not words.isdisjoint(each.programs) for each in _PEERS)


class Installer:
    """Provides each package at most once a run."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._provided: set[Package] = set()
        self.versions: dict[str, str] = {}
        """The version of each peer provided so far."""

    def provide(self, words: set[str]) -> None:
        """Installs whichever of these words name a program that is not there yet."""
        self._provide(words, _PEERS + _SUPPORT + _TASKS)

    def provide_tasks(self, words: set[str]) -> None:
        """Installs only the tasks that are built on tabmill's crate."""
        self._provide(words, _TASKS)

    def _provide(self, words: set[str], packages: tuple[Package, ...]) -> None:
        for package in packages:
            if package in self._provided or words.isdisjoint(package.programs):
                continue
            if not self._version(package):
                print(f"installing {package.name}", file=sys.stderr)
                self._workspace.shell(package.install, self._workspace.root)
            self._provided.add(package)
            if package in _PEERS:
                self.versions[package.name] = self._version(package)

    def _version(self, package: Package) -> str:
        script = f"set +e; (set -e; {package.version}); true"
        return self._workspace.shell(script, self._workspace.root).decode().strip()
