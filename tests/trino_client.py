"""Runs the SQL on standard input through Trino's own driver, and stops at the first error.

Usage: trino_client.py PORT SCHEMA
"""

import re
import sys
from collections.abc import Iterator

import trino

TOKEN = re.compile(r"""'[^']*'|"[^"]*"|--[^\n]*|/\*.*?\*/|.""", re.DOTALL)


def statements(sql: str) -> Iterator[str]:
    pending: list[str] = []
    for token in [*TOKEN.findall(sql), ";"]:
        if token != ";":
            pending.append(token)
            continue
        if any(piece.strip() and not piece.startswith(("--", "/*")) for piece in pending):
            yield "".join(pending)
        pending = []


def main() -> int:
    port, schema = sys.argv[1:]
    connection = trino.dbapi.Connection(host="127.0.0.1", port=int(port), user="test", catalog="lake", schema=schema)
    for statement in statements(sys.stdin.read()):
        try:
            cursor = connection.cursor()
            cursor.execute(statement)
            rows = cursor.fetchall()
        except (trino.exceptions.Error, trino.exceptions.HttpError) as error:
            print(error, file=sys.stderr)
            return 1
        if cursor.update_type is None:
            for row in rows:
                print("|".join("NULL" if cell is None else str(cell) for cell in row))
    return 0


if __name__ == "__main__":
    sys.exit(main())
