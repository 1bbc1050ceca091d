"""Compiles the Lucene peer against the system's jars."""

from pathlib import Path

from bench.measure import Command, run
from bench.workbench import Workbench

JAR_FOLDER = Path("/usr/share/java")
JARS = ["lucene-core-8*.jar", "lucene-analyzers-common-8*.jar", "jackson-core.jar"]


def compile_lucene_peer(bench: Workbench) -> Command:
    """Returns the command that starts LucenePeer."""
    classes = bench.scratch / "classes"
    jars = [jar for pattern in JARS for jar in JAR_FOLDER.glob(pattern)]
    class_path = ":".join(map(str, [classes, *jars]))
    sources = Path(__file__).parent.glob("*.java")
    run(["javac", "-encoding", "UTF-8", "-cp", class_path, "-d", classes, *sources])
    return ["java", "-Xmx3g", "-XX:+UseParallelGC", "-cp", class_path, "LucenePeer"]
