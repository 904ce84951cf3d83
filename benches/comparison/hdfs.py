"""A test HDFS, for the rows that read from one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from subprocess import PIPE, Popen

from .row import Row
from .workspace import CHECKOUT, Failure, Workspace

# The cluster lasts as long as this does, which is until its stdin is closed.
_HOLD = 'hadoop fs -put "$0" / >&2 && echo "$HADOOP_CONF_DIR" && read -r _'


@contextmanager
def workspace_for(row: Row, workspace: Workspace) -> Iterator[Workspace]:
    """The workspace in which the row's sides run: beside a cluster, if the row needs one."""
    if not row.on_hdfs:
        yield workspace
        return
    start = [CHECKOUT / "scripts/test-hadoop", "cluster", workspace.root / "hadoop-home"]
    hold = ["bash", "-c", _HOLD, str(workspace.inputs / row.input)]
    with Popen([*map(str, start), *hold], stdin=PIPE, stdout=PIPE, text=True) as cluster:
        assert cluster.stdout
        if not (configuration := cluster.stdout.readline().strip()):
            raise Failure("the test HDFS did not start")
        # The script's one child is in the cluster's private network.
        child = int(workspace.shell(f"pgrep --parent {cluster.pid}", workspace.root))
        enter = f"nsenter --target {child} --user --net --uts --preserve-credentials".split()
        yield replace(workspace, wrapper=(*enter, "env", f"HADOOP_CONF_DIR={configuration}"))
