# Puts the engines on PATH, installing those that are missing. For Debian and Ubuntu, as root or not.
# Source it from the repository's top.

# Servers run as another user when we are root, so this cannot be inside a private home folder.
tools="${DELSERT_TOOLS:-${TMPDIR:-/tmp}/delsert-tools-$(id -u)}"
mkdir -p "$tools"
[ -O "$tools" ] || { echo "$tools belongs to someone else; set DELSERT_TOOLS" >&2; exit 1; }

find_programs() {
    local root
    for root in "" "$tools/debian"; do
        PATH="$PATH:$root/usr/bin:$root/usr/sbin"
        PATH="$(ls -d "$root"/usr/lib/postgresql/*/bin 2>/dev/null | sort -V | tail -n 1 | sed 's/$/:/')$PATH" || true
    done
    if [ -d "$tools/debian" ]; then
        export LD_LIBRARY_PATH="$(echo "$tools"/debian/{usr/,}lib/*-linux-gnu | tr ' ' :)${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        [ ! -x "$tools/debian/usr/sbin/mariadbd" ] || export MARIADB_BASE="$tools/debian/usr"
    fi
    export PATH="${ENGINES_PATH:+$ENGINES_PATH:}$tools/python/bin:$PATH"
}

# Root installs packages. Anyone else unpacks them into the tools folder.
install_debian() {
    [ $# -gt 0 ] || return 0
    if [ "$(id -u)" = 0 ]; then
        apt-get update -q
        DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends "$@"
    else
        local own=(-o "Dir::State::Lists=$tools/apt/lists" -o "Dir::Cache=$tools/apt" -o "Dir::Cache::Archives=$tools/apt/archives" -o Debug::NoLocking=1) package
        mkdir -p "$tools"/apt/{lists,archives}/partial
        apt-get "${own[@]}" update -q
        apt-get "${own[@]}" install -qy --no-install-recommends --download-only --reinstall "$@"
        for package in "$tools"/apt/archives/*.deb; do dpkg -x "$package" "$tools/debian"; done
    fi
    find_programs
}

# Each argument is PROGRAM=PACKAGE.
require() {
    local pair missing=()
    find_programs
    for pair in "$@"; do command -v "${pair%=*}" >/dev/null || missing+=("${pair#*=}"); done
    install_debian "${missing[@]}"
}

install_python() {
    require python3=python3
    if [ ! -x "$tools/python/bin/pip" ]; then
        python3 -c 'import ensurepip' 2>/dev/null || install_debian python3-venv
        python3 -m venv "$tools/python"
    fi
    "$tools/python/bin/pip" install -q --disable-pip-version-check "$@"
    hash -r
}

install_engines() {
    require cc=gcc initdb=postgresql psql=postgresql-client pgbouncer=pgbouncer mariadbd=mariadb-server mariadb=mariadb-client \
        sqlite3=sqlite3 make=make git=git mawk=mawk original-awk=original-awk busybox=busybox
    install_python 'duckdb-cli>=2,<3' 'psycopg[binary]'
}

# Links PROGRAM into $tools/other-clients: the one that VARIABLE names, or else PACKAGE's from conda-forge.
link_other_client() {
    local program="$1" variable="$2" package="$3"
    local client="${!variable:-}" prefix="$tools/${package//[^a-z0-9.]/-}"
    if [ -z "$client" ]; then
        client="$prefix/bin/$program"
        if [ ! -x "$client" ]; then
            if ! command -v micromamba >/dev/null; then
                echo "The tests need $package too. Set $variable to its $program, or install micromamba." >&2
                exit 1
            fi
            micromamba create -qy -p "$prefix" --override-channels -c conda-forge "$package"
        fi
    fi
    [ -f "$client" ] && [ -x "$client" ] || { echo "$client is not a program; see $variable." >&2; exit 1; }
    mkdir -p "$tools/other-clients"
    ln -sfn "$(realpath "$client")" "$tools/other-clients/$program"
}

# Versions of these two clients differ in what they run after an error, so both ends of the range are tested.
install_other_clients() {
    link_other_client sqlite3 NEWEST_SQLITE sqlite=3.53
    link_other_client duckdb OLDEST_DUCKDB duckdb-cli=1.5
}

install_trino() {
    install_python trino
    if [ -z "${TRINO_HOME:-}" ]; then
        command -v micromamba >/dev/null || { echo "Set TRINO_HOME to an unpacked Trino server, or install micromamba." >&2; exit 1; }
        [ -d "$tools/trino" ] || micromamba create -qy -p "$tools/trino" -c conda-forge trino-server
        TRINO_HOME="$(dirname "$(find "$tools/trino" -type d -name plugin -exec test -d {}/iceberg \; -print | head -n 1)")"
        export TRINO_HOME PATH="$PATH:$tools/trino/bin"
    fi
}
