import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from duckts.hosts.extension import install as installing
from duckts.hosts.extension.install import InstallError, install, load_statement
from tests.commands import ROOT, environment, run, succeed

NODE_CLIENT = Path(__file__).with_name("node")
BOOKS = "SELECT actual FROM shop.outlook WHERE item = 'books' AND month = '2019-12-01';"


@pytest.fixture
def shell(stock_shell, extension):
    return lambda *arguments, **options: succeed(
        stock_shell, "-unsigned", "-list", "-noheader", *arguments, **options
    )


def test_node_gives_pythons_numbers(extension, shop, examples, pythons_results):
    if not shutil.which("node") or not (NODE_CLIENT / "node_modules").exists():
        pytest.skip("needs Node, and `npm install --prefix tests/hosts/node`")
    succeed("node", NODE_CLIENT / "run.mjs", shop, load_statement(extension), "\n".join(examples.statements))
    assert examples.results() == pythons_results


def test_loading_writes_nothing(shell, extension, shop):
    before = shop.read_bytes()
    assert shell(shop, "-c", load_statement(extension) + BOOKS) == "1053.0\n"
    assert shop.read_bytes() == before
    assert os.listdir(shop.parent) == [shop.name]


def test_a_session_that_writes_leaves_no_wal(shell, extension, shop):
    shell(shop, "-c", f"{load_statement(extension)} CREATE TABLE kept AS {BOOKS}")
    assert os.listdir(shop.parent) == [shop.name]
    assert shell(shop, "-c", "FROM kept") == "1053.0\n"


def test_it_works_in_a_transaction_and_after_use(shell, extension, shop):
    load = load_statement(extension)
    script = f"""{load} BEGIN; UPDATE sales SET revenue = revenue + 1; {BOOKS} ROLLBACK; {BOOKS}
                 ATTACH ':memory:' AS other; USE other; {load} {BOOKS}"""
    assert shell(shop, "-c", script).split() == ["1054.0", "1053.0", "1053.0"]


def test_loading_inside_a_transaction_keeps_its_rows(shell, extension, shop):
    script = f"BEGIN; UPDATE sales SET revenue = revenue + 1; {load_statement(extension)} COMMIT; {BOOKS}"
    assert shell(shop, "-c", script) == "1054.0\n"


@pytest.mark.parametrize("known_release", [True, False])
def test_it_loads_into_a_running_python(extension, shop, known_release):
    script = f"""
import duckdb
from duckts.hosts.extension import versions
if not {known_release}:
    versions.SLOT_SHIFT.clear()
for _ in range(2):
    with duckdb.connect({str(shop)!r}, True, {{"allow_unsigned_extensions": True}}) as con:
        con.execute({load_statement(extension)!r})
        with con.cursor() as cursor:
            if not {known_release}:
                cursor.execute("SET search_path = 'main,duckts_functions.main'")
            print(cursor.sql({BOOKS!r}).fetchall())
"""
    assert succeed(sys.executable, "-c", script).split() == ["[(1053.0,)]"] * 2


def test_the_hosts_python_variables_are_ignored(shell, extension, shop):
    env = environment(PYTHONHOME="/nowhere", PYTHONPATH="/nowhere", LC_ALL="C")
    assert shell(shop, "-c", load_statement(extension) + BOOKS, env=env) == "1053.0\n"


def python_is_gone(monkeypatch, folder):
    monkeypatch.setattr(sys, "executable", str(folder / "python"))


def library_is_gone(monkeypatch, folder):
    monkeypatch.setattr(installing, "_shared_python", lambda: folder / "libpython.so")


def standard_library_is_gone(monkeypatch, folder):
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    for part in "bin/python", f"lib/{version}/os.py", f"lib/{version}/lib-dynload/nothing":
        (folder / part).parent.mkdir(parents=True)
        (folder / part).touch(0o755)
    monkeypatch.setattr(sys, "executable", str(folder / "bin/python"))


def numpy_is_broken(monkeypatch, folder):
    setup = installing._path_setup() + "; sys.modules['numpy'] = None"
    monkeypatch.setattr(installing, "_path_setup", lambda: setup)


@pytest.mark.parametrize(
    ("breakage", "message"),
    [
        (python_is_gone, "there is no Python at"),
        (library_is_gone, "cannot load Python"),
        (standard_library_is_gone, "does not start"),
        (numpy_is_broken, "numpy"),
    ],
)
def test_a_broken_python_is_an_error_and_the_host_goes_on(
    stock_shell, extension, monkeypatch, tmp_path, breakage, message
):
    breakage(monkeypatch, tmp_path)
    load = load_statement(install(tmp_path))
    done = run(stock_shell, "-unsigned", "-list", "-noheader", input=f"{load}\n{load}\nSELECT 6 * 7;\n")
    assert (done.returncode, done.stdout) == (1, "42\n")
    assert message in done.stderr


def test_without_a_compiler_install_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("CC", "no-such-compiler")
    monkeypatch.setattr(installing, "PREBUILT", tmp_path / "absent")
    with pytest.raises(InstallError, match="needs a C compiler"):
        install(tmp_path)


@pytest.mark.parametrize("compiler", ["cc", "no-such-compiler"])
def test_the_wheel_has_the_loader_if_there_is_a_compiler(extension, tmp_path, compiler):
    pytest.importorskip("hatchling")
    command = sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path
    succeed(*command, cwd=ROOT, env=environment(CC=compiler))
    (wheel,) = tmp_path.glob("*.whl")
    names = zipfile.ZipFile(wheel).namelist()
    assert "duckts/hosts/extension/loader.c" in names
    assert ("duckts/hosts/extension/loader.bin" in names) == (compiler == "cc")
    assert wheel.name.endswith("none-any.whl") == (compiler != "cc")
