"""The last release, than which no row may be slower."""

import sys
from pathlib import Path

from .workspace import Workspace

VERSION = "0.1.0"
_COMMIT = "59f12dc"


def provide(root: Path, executables: Path | None) -> Workspace:
    """Unpacks the release's source, and builds it unless its executables are given."""
    build = root / f"release-{VERSION}"
    workspace = Workspace(root, executables or build / "target/release", build / "source", build)
    if not workspace.source.exists():
        workspace.shell(
            f'mkdir -p "$SOURCE.part"; git -C "$CHECKOUT" archive {_COMMIT}'
            ' | tar -x -C "$SOURCE.part"; mv "$SOURCE.part" "$SOURCE"',
            root,
        )
    if not executables:
        print(f"building release {VERSION}", file=sys.stderr)
        workspace.build_executables()
    return workspace
