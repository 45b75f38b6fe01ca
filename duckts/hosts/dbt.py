"""The dbt-duckdb plugin. In profiles.yml: `plugins: [{module: duckts.hosts.dbt}]`."""

from dbt.adapters.duckdb.plugins import BasePlugin
from duckdb import DuckDBPyConnection

from duckts.hosts.python import register


class Plugin(BasePlugin):
    def configure_connection(self, conn: DuckDBPyConnection) -> None:
        register(conn)

    # Models run on cursors, which do not see their connection's temporary macros.
    def configure_cursor(self, cursor: DuckDBPyConnection) -> None:
        register(cursor)
