"""Tries each way of installing, away from the checkout and with an empty environment."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pages import ROOT, blocks_of

import gpuidx

BUILD = gpuidx.prefix().parents[1]
INPUTS = [ROOT / "tools/sample.jsonl"]
if (BUILD / "libgpuidx_parquet.so").exists():
    INPUTS.append(ROOT / "tests/input/data/plain.parquet")
RUNTIME = re.compile(r"ld-linux|lib(c|dl|gcc_s|m|mvec|pthread|rt|stdc\+\+|util)\.so")
# Nothing but the distribution's libstdc++, which is then the only one that a process can get.
CACHE = (BUILD / "CMakeCache.txt").read_text()
BARE = {"LD_PRELOAD": "".join(re.findall(r"^GPUIDX_CXX_RUNTIME:\w+=(.*)", CACHE, re.M))}
PYTHON_VOCAB = """
import gpuidx, sys
try:
    gpuidx.build("no such file", "python.idx")
except OSError:
    gpuidx.build(sys.argv[1:], "python.idx")
for row in gpuidx.Index("python.idx").vocab():
    print(*row, sep="\\t")
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def expected(cli, monkeypatch, tmp_path):
    """The vocabulary of the inputs, from the program in the build folder."""
    monkeypatch.chdir(tmp_path)
    cli("build", *INPUTS, "-o", "expected.idx")
    return cli("vocab", "expected.idx")


def run_paths(binary):
    found = re.findall(r"R(?:UN)?PATH +(.*)", run("objdump", "--private-headers", binary))
    return [entry for path in found for entry in path.split(":")]


def check_tree(prefix, expected, program=None):
    """It answers, it needs only the runtimes, and the manual's program links against it."""
    program = program or prefix / "bin/gpuidx"
    run(program, "build", *INPUTS, "-o", "installed.idx", env=BARE)
    assert run(program, "vocab", "installed.idx", env=BARE) == expected

    for binary in [prefix / "bin/gpuidx", *prefix.rglob("*.so*")]:
        for name, place in re.findall(r"(\S+) => (.*?)(?: \(0x|$)", run("ldd", binary), re.M):
            assert RUNTIME.match(name) or Path(place).resolve().is_relative_to(prefix), binary
        assert all(entry.startswith("$ORIGIN") for entry in run_paths(binary)), binary
    for header in prefix.glob("include/**/*.h"):
        assert not re.search(r"#include <(?!sys/|gpuidx/)\w+(/|\.h)", header.read_text()), header
    if shutil.which("dpkg-query"):
        assert any(prefix.glob("share/doc/gpuidx/licenses/librocksdb*/copyright"))

    example = dict(blocks_of("docs/library.md"))
    Path("top.cpp").write_text(example["cpp"])
    Path("CMakeLists.txt").write_text(example["cmake"])
    link = Path("the prefix").absolute()  # CMake finds no package in a path with brackets
    link.symlink_to(prefix)
    run("cmake", "-B", "top", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={link}")
    run("cmake", "--build", "top")
    top = [row.rpartition("\t")[0] for row in expected.splitlines()[:10]]
    assert run("top/top", *INPUTS, env={}).splitlines() == top


def check_pip_install(requirement, expected, folder):
    run(sys.executable, "-m", "venv", folder)
    run(folder / "bin/pip", "install", "--no-cache-dir", requirement)
    assert run(folder / "bin/python", "-Xutf8", "-c", PYTHON_VOCAB, *INPUTS, env=BARE) == expected
    [package] = folder.glob("lib/*/site-packages/gpuidx")
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()
    check_tree(package, expected, folder / "bin/gpuidx")


def test_no_library_is_sought_in_the_current_folder():
    modules = gpuidx.prefix().glob("*.so")
    for binary in [BUILD / "gpuidx", *BUILD.glob("gpuidx-mpi"), *BUILD.glob("*.so"), *modules]:
        assert all(entry.startswith(("/", "$ORIGIN")) for entry in run_paths(binary)), binary


def test_an_install_that_is_moved(expected, tmp_path):
    run("cmake", "--install", BUILD, "--prefix", "first")
    check_tree(Path("first").rename(tmp_path / "moved here"), expected)


@pytest.mark.packages
def test_the_tarball(expected, tmp_path):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", "dist")
    [tarball] = Path("dist").glob("*.tar.gz")
    run("tar", "xf", tarball)
    check_tree(tmp_path / tarball.name.removesuffix(".tar.gz"), expected)


@pytest.mark.packages
def test_the_wheel(expected, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", ROOT, "--no-deps", "-w", "dist")
    [wheel] = Path("dist").iterdir()
    check_pip_install(wheel, expected, tmp_path / "with [odd] name")


@pytest.mark.packages
def test_a_git_url(expected, tmp_path):
    check_pip_install(f"git+{ROOT.as_uri()}", expected, tmp_path / "environment")


def test_python_runs_on_the_distributions_cxx_runtime(expected):
    environment = {**BARE, "PYTHONPATH": str(gpuidx.prefix().parent)}
    assert run(sys.executable, "-Xutf8", "-c", PYTHON_VOCAB, *INPUTS, env=environment) == expected


def test_the_library_shares_the_state_of_exceptions_and_locales():
    own = run("nm", "--defined-only", "--demangle", BUILD / "libgpuidx.so")
    assert "gpuidx::build(" in own
    assert not re.search(r" (__cxa_get_globals|std::locale::classic|std::cout)\b", own)


def test_python_m_is_the_program():
    environment = {**os.environ, "PYTHONPATH": str(gpuidx.prefix().parent)}
    version = run(sys.executable, "-m", "gpuidx", "--version", env=environment)
    assert version == f"gpuidx {gpuidx.__version__}\n"


def test_the_stub_names_what_the_module_has():
    def check(scope, bound):
        kinds = ast.FunctionDef | ast.ClassDef
        declared = {node.name: node for node in scope.body if isinstance(node, kinds)}
        names = {name for name, value in vars(bound).items() if callable(value)}
        assert {n for n in names if n[0] != "_"} == {n for n in declared if n[0] != "_"}
        for name, node in declared.items():
            if isinstance(node, ast.ClassDef):
                check(node, getattr(bound, name))

    check(ast.parse((gpuidx.prefix() / "_core.pyi").read_text()), gpuidx._core)
